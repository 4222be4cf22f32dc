"""Reads workers' CPU, memory and GPU use from metrics.k8s.io and from Prometheus."""
