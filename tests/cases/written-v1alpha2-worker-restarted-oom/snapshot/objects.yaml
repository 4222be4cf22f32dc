apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v1alpha2
  kind: MPIJob
  metadata:
    name: oldest
    uid: 430e3dd1-67cf-5fbc-843f-6e30d3e5cf64
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    slotsPerWorker: 2
    mpiReplicaSpecs:
      Launcher:
        replicas: 1
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: launcher
              image: registry.example.com/ml/oldest:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '4'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 2
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/oldest:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                requests:
                  cpu: '8'
                  memory: 32Gi
    cleanPodPolicy: None
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/oldest is created.
    - type: Running
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/oldest is running.
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:06:56Z'
      reason: MPIJobFailed
      message: MPIJob ml/oldest has failed
    completionTime: '2026-07-08T10:06:56Z'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: oldest-config
    uid: ee0cc671-fda7-5913-854c-c8fdd95fc3f9
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: oldest
    ownerReferences:
    - apiVersion: kubeflow.org/v1alpha2
      kind: MPIJob
      name: oldest
      uid: 430e3dd1-67cf-5fbc-843f-6e30d3e5cf64
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'oldest-worker-0 slots=2

      oldest-worker-1 slots=2

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: oldest-launcher
    uid: 305ce21f-a9ae-5c34-856e-e037559c8a47
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: oldest
    ownerReferences:
    - apiVersion: kubeflow.org/v1alpha2
      kind: MPIJob
      name: oldest
      uid: 430e3dd1-67cf-5fbc-843f-6e30d3e5cf64
      controller: true
      blockOwnerDeletion: true
  spec:
    backoffLimit: 0
    completions: 1
    parallelism: 1
    template:
      spec:
        containers:
        - name: launcher
          image: registry.example.com/ml/oldest:2.1
          command:
          - mpirun
          - --allow-run-as-root
          - -np
          - '4'
          - python
          - /srv/app/train.py
        restartPolicy: Never
  status:
    startTime: '2026-07-08T10:00:05Z'
    failed: 1
    conditions:
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:06:56Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
- apiVersion: v1
  kind: Pod
  metadata:
    name: oldest-worker-0
    uid: 29b67aca-643e-5ba5-9896-69584d60efa3
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      mpi_job_name: oldest
      mpi_role_type: worker
      group_name: kubeflow.org
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: oldest-worker
      uid: bca5138b-5b55-5ebb-9bc2-46e61243d7f0
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/oldest:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - sleep
      - 365d
    restartPolicy: Always
    nodeName: gpu-1
  status:
    phase: Running
    startTime: '2026-07-08T10:00:01Z'
    podIP: 10.42.1.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:04Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/oldest:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: oldest-worker-1
    uid: dac1d1eb-ddd7-5b3d-83c4-b536fdd5dc47
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      mpi_job_name: oldest
      mpi_role_type: worker
      group_name: kubeflow.org
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: oldest-worker
      uid: bca5138b-5b55-5ebb-9bc2-46e61243d7f0
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/oldest:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - sleep
      - 365d
    restartPolicy: Always
    nodeName: gpu-2
  status:
    phase: Running
    startTime: '2026-07-08T10:00:01Z'
    podIP: 10.42.2.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-07-08T10:06:52Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/oldest:2.1
      ready: true
      restartCount: 1
      state:
        running:
          startedAt: '2026-07-08T10:06:52Z'
      lastState:
        terminated:
          exitCode: 137
          reason: OOMKilled
          startedAt: '2026-07-08T10:00:04Z'
          finishedAt: '2026-07-08T10:06:50Z'
- apiVersion: v1
  kind: Pod
  metadata:
    name: oldest-launcher-r7d4x
    uid: 5a174844-2d92-599f-9e73-ca6847936b3a
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      mpi_job_name: oldest
      mpi_role_type: launcher
      group_name: kubeflow.org
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: oldest-launcher
      uid: 305ce21f-a9ae-5c34-856e-e037559c8a47
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/oldest:2.1
      command:
      - mpirun
      - --allow-run-as-root
      - -np
      - '4'
      - python
      - /srv/app/train.py
      env:
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
    restartPolicy: Never
    nodeName: cpu-1
  status:
    phase: Failed
    startTime: '2026-07-08T10:00:06Z'
    podIP: 10.42.0.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:06Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:06Z'
    - type: Ready
      status: 'False'
      lastTransitionTime: '2026-07-08T10:06:54Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/oldest:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 1
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:06:54Z'
      lastState: {}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: oldest-worker
    uid: bca5138b-5b55-5ebb-9bc2-46e61243d7f0
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: kubeflow.org/v1alpha2
      kind: MPIJob
      name: oldest
      uid: 430e3dd1-67cf-5fbc-843f-6e30d3e5cf64
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 2
