# yaml-language-server: $schema=schema.json
# A factor analysis with no clustering. Each row is a department, and each column its share of favourable answers.
title: What lies behind clerks' ratings of their supervisors?
dataset: {path: data/attitude.csv, id: department}
pipelines:
  factors:
    - factor: {components: 2, extraction: ml, rotation: varimax, names: [Treatment, Advancement]}
cluster: []
