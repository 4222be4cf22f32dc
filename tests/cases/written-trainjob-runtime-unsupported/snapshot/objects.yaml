apiVersion: v1
kind: List
items:
- apiVersion: trainer.kubeflow.org/v1alpha1
  kind: TrainJob
  metadata:
    name: norun
    uid: 64d86968-7805-5c2d-b5b1-acd7d6307506
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    runtimeRef:
      apiGroup: trainer.kubeflow.org
      kind: ClusterTrainingRuntime
      name: openmpi-distributed
    suspend: false
    trainer:
      image: registry.example.com/ml/norun:2.1
      command:
      - mpirun
      - --allow-run-as-root
      - -np
      - '2'
      - python
      - /srv/app/train.py
      numNodes: 2
      numProcPerNode: 1
      resourcesPerNode:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
  status:
    conditions:
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: TrainingRuntimeNotSupported
      message: 'unsupported runtime: ClusterTrainingRuntime.trainer.kubeflow.org "openmpi-distributed"
        not found'
