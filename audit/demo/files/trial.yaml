# Simulated data. Keen subscribers install the app and keen subscribers stay; the app itself does nothing.
title: Cancellation risk (simulated data)
model:
  path: model.skops
  purpose: Estimates who will cancel within a year.
data:
  holdout: holdout.csv
  train: train.csv
  target: cancelled
  positive: "yes"
  id: subscriber
  noun: subscriber
  population: All are simulated.
  available: before
features:
  cancelled: {label: Cancellation}
  app: {label: Mobile app, changeable: true, values: {0: "no", 1: "yes"}}
  months: {label: Time as a subscriber, unit: months}
  fee: {label: Monthly fee, unit: $, changeable: true}
  tickets: {label: Support requests}
audiences: [{name: developer, add: [effect]}, customer, manager]
checks:
  causal_question:
    questions:
      - Would giving every subscriber the mobile app reduce cancellations?
      - {text: "Would a lower monthly fee reduce cancellations?", detectable_change: 0.02}
  effect:
    studies:
      - file: trial.csv
        treatment: app
        outcome: cancelled
        design: randomized
        allocation: {0: 1, 1: 1}
        population: All are simulated; a coin toss chose who got the app.
        answers: 1             # the first question
style:
  contact: the subscriptions desk
