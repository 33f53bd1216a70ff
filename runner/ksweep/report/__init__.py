"""Pages and documents. They read stored results and compute no statistic."""
