# Real flights from the nycflights13 data (CC0; US Bureau of Transportation Statistics).
title: Arrival delay estimate
model:
  path: model.skops
  purpose: Tells passengers at pushback how late they will land.
data:
  holdout: holdout.csv
  train: train.csv
  target: arr_delay
  id: flight_id
  noun: flight
  population: Flights that left New York in 2013 and landed as planned.
  available: before          # the timing of every column that is not timed below
features:
  arr_delay: {label: Arrival delay, unit: minutes}
  dep_delay: {label: Departure delay, unit: minutes, available: before}
  air_time: {label: Time in the air, unit: minutes, available: after}
  distance: {label: Distance, unit: miles}
  dest: {label: Destination}
  origin: {label: Departure airport, values: {EWR: Newark, JFK: Kennedy, LGA: LaGuardia}}
  carrier:
    label: Airline
    values: {9E: Endeavor, AA: American, AS: Alaska, B6: JetBlue, DL: Delta, EV: ExpressJet, F9: Frontier,
      FL: AirTran, HA: Hawaiian, MQ: Envoy, OO: SkyWest, UA: United, US: US Airways, VX: Virgin America,
      WN: Southwest, YV: Mesa}
  hour: {label: Planned hour of departure, changeable: true}
  weekday: {label: Day of the week}
  month:
    label: Month
    values: {1: January, 2: February, 3: March, 4: April, 5: May, 6: June, 7: July, 8: August,
      9: September, 10: October, 11: November, 12: December}
groups:
  Route: [origin, dest, distance]
audiences: [developer, customer, manager]
checks:
  local_shap:
    background: {same: [origin], rows: 1000}
  causal_question:
    questions:
      - {text: "Would moving departures to the morning reduce delays?", detectable_change: 4}
      - What does the model rely on most?
record:                      # the owner's statements, for the governance audience
  owner: Flight operations analytics (an example)
  version: "1"
  excluded_uses: [Deciding compensation claims, Flights from other cities]
  assumptions: [Timetables and airspace stay much as they were in 2013.]
  data_origin: A seeded sample of the nycflights13 data, from the US Bureau of Transportation Statistics.
  monitoring: Each quarter's flights are audited for drift and for error.
  approvers: [Model risk, Flight operations]
  leakage:
    test_set: A random third was set aside first, and played no part in fitting or tuning.
    preprocessing: The encoder was fitted on the training rows alone.
    feature_selection: The inputs were chosen by what they mean, not by a search.
style:
  contact: the airline's service desk
