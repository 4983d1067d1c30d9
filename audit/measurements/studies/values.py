"""Recognise one value, as a spec, a study's file and a model may each spell it."""

YES = frozenset({"1", "true", "yes", "y"})
NO = frozenset({"0", "false", "no", "n"})


def same_value(first: object, second: object) -> bool:
    return _canonical(first) == _canonical(second)


def _canonical(value: object) -> str | float:
    text = str(value).strip().casefold()
    if text in YES | NO:
        return float(text in YES)
    try:
        return float(text)
    except ValueError:
        return text
