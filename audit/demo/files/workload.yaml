# Made-up jobs, few enough to check every figure by hand. The model is 2·x1 + x2.
title: Job duration estimate
model:
  path: model.skops
  purpose: Estimates a job's minutes as 2 × Index 1 + Index 2.
data:
  holdout: holdout.csv
  train: train.csv
  target: minutes
  id: job
  noun: job
  population: >-
    Made-up jobs whose two indices always agree. The four test jobs have 0, 1, 2 and 3 on both, and took
    0, 3, 6 and 9 minutes. So 3 × Index 2 would fit them just as well.
  available: before
features:
  minutes: {label: Duration, unit: minutes}
  x1: {label: Index 1}
  x2: {label: Index 2}
audiences: [developer, customer, {name: manager, add: [alternatives]}]
checks:
  permutation: {order: reversed}     # turn the four rows upside down, in place of random shuffles
  local_shap:
    cases: [4]
    background: {from: holdout, synthetic: true}
    other_background: {from: holdout, where: {x1: 0}, synthetic: true}     # the one idle job
  claims:
    statements:
      - Index 1 is four times as important as Index 2.
      - Cutting Index 1 would shorten jobs the most.
  causal_question:
    questions:
      - Which index does the model rely on?
      - Why was this job estimated at 9 minutes?
      - Would cutting Index 1 shorten our jobs?
