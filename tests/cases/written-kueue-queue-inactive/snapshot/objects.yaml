apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: paused
    uid: 8fb3dc35-1755-5fa5-8f3f-e09e5422618f
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      kueue.x-k8s.io/queue-name: team-gpus
  spec:
    slotsPerWorker: 1
    mpiReplicaSpecs:
      Launcher:
        replicas: 1
        restartPolicy: OnFailure
        template:
          spec:
            containers:
            - name: launcher
              image: registry.example.com/ml/paused:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '2'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 2
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/paused:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
                requests:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
    mpiImplementation: OpenMPI
    launcherCreationPolicy: WaitForWorkersReady
    runPolicy:
      cleanPodPolicy: None
      suspend: true
  status:
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/paused is created.
    - type: Suspended
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobSuspended
      message: MPIJob suspended
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: paused-config
    uid: bc48a7c0-c641-5fd8-b6bb-6ffb6b3237de
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: paused
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: paused
      uid: 8fb3dc35-1755-5fa5-8f3f-e09e5422618f
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'paused-worker-0.paused.ml.svc slots=1

      paused-worker-1.paused.ml.svc slots=1

      '
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata:
    name: mpijob-paused-3fa1c
    uid: 3a77f21d-9768-53d5-8996-b7e514dac4a8
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      kueue.x-k8s.io/job-uid: 8fb3dc35-1755-5fa5-8f3f-e09e5422618f
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: paused
      uid: 8fb3dc35-1755-5fa5-8f3f-e09e5422618f
      controller: true
      blockOwnerDeletion: true
  spec:
    queueName: team-gpus
    active: true
  status:
    conditions:
    - type: QuotaReserved
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Inadmissible
      message: ClusterQueue shared-gpus is inactive
