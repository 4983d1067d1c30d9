# Made-up jobs, few enough to check every figure by hand. The model is 2·x1 + x2.
title: Job duration estimate
model:
  path: model.skops
  purpose: Estimates how long a job will run from two workload indices.
data:
  holdout: holdout.csv
  train: train.csv
  target: minutes
  id: job
  noun: job
  population: Made-up jobs whose two indices always agree.
  available: before
features:
  minutes: {label: Duration, unit: minutes}
  x1: {label: Index 1}
  x2: {label: Index 2}
audiences: [developer, customer, manager]
checks:
  permutation: {order: reversed}
  local_shap:
    cases: [4]
    background: {from: holdout, synthetic: true}
  causal_question:
    questions:
      - Which index does the model rely on?
      - Why was this job estimated at 9 minutes?
      - Would cutting Index 1 shorten our jobs?
  claims:
    statements:
      - Index 1 is four times as important as Index 2.
      - Cutting Index 1 would shorten jobs the most.
