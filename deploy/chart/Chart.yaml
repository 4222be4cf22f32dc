apiVersion: v2
name: rankwatch
description: Tells which rank of an MPI job on Kubernetes failed, why, on what evidence, and what to change.
type: application
version: 0.1.0
appVersion: "0.1.0"
keywords: [mpi, mpijob, kubeflow, dashboard]
