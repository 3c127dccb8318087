"""The plumbing that the benchmarks and the validation share."""
