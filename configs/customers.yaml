# yaml-language-server: $schema=schema.json
# The table is synthetic: data/make_customers.py draws it from four segments.
title: Customer segments (synthetic data)
dataset:
  path: data/customers.csv
  id: customer_id
  derive:
    basket: spend / orders
    days_idle: days("2025-01-01", last_order)
  filter: orders > 0            # some accounts were never used
  features: [orders, basket, days_idle, discount_share]
  missing: knn                  # a few customers have no discount_share
  describe: [age, channel, spend]
  truth: segment
pipelines:
  standardised:
    - scale: standard
  logged:
    - log: {columns: [orders, basket, days_idle]}
    - scale: standard
cluster:
  - kmeans
  - hierarchical: {linkage: ward.D2}
k: 2..8
