# yaml-language-server: $schema=schema.json
# Fisher's irises: what tells the three species apart, and how the sepals relate to the petals.
title: Three species of iris
dataset: {builtin: iris}
cluster: []
analyses:
  - discriminant: species
  - canonical: {first: [sepal*], second: [petal*]}
  - normality
report:
  source: The measurements are Anderson's, as Fisher published them in 1936.
