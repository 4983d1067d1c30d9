"""Keep text in the accent colour readable, however pale the house's colour is."""

LEAST_CONTRAST = 4.5  # WCAG 2, level AA
WASH = "#f3f5f8"  # the darkest ground that such text stands on


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def _luminance(colour: str) -> float:
    shares = [channel / 255 for channel in _channels(colour)]
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def readable(colour: str) -> str:
    """The colour, darkened as far as it takes."""
    while (_luminance(WASH) + 0.05) / (_luminance(colour) + 0.05) < LEAST_CONTRAST:
        colour = "#" + bytes(int(channel * 0.96) for channel in _channels(colour)).hex()
    return colour
