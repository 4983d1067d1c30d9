# A reviewer's policy for the flights examples: audit run audit.yaml --policy policy.yaml
title: Estimates shown to passengers
require: [segments]
requirements:
  - {name: Typical error, metric: mae, max: 15}
  - {name: Error at each airport, metric: mae, max: 16, by: origin}
record: [owner, version, excluded_uses, monitoring, approvers, leakage]
data: {target: arr_delay}
features:
  air_time: {available: after}
