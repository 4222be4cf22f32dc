apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: spot
    uid: b3eb3953-8bdf-560c-9e69-af9e969e2374
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    slotsPerWorker: 1
    mpiReplicaSpecs:
      Launcher:
        replicas: 1
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: launcher
              image: registry.example.com/ml/spot:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '3'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 3
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/spot:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                requests:
                  cpu: '8'
                  memory: 32Gi
    mpiImplementation: OpenMPI
    launcherCreationPolicy: WaitForWorkersReady
    runPolicy:
      cleanPodPolicy: None
      backoffLimit: 0
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/spot is created.
    - type: Running
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/spot is running.
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:08:26Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
    completionTime: '2026-07-08T10:08:26Z'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: spot-config
    uid: 68a32f66-f6d4-5da0-978c-4f6c4a1e018c
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: spot
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: spot
      uid: b3eb3953-8bdf-560c-9e69-af9e969e2374
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'spot-worker-0.spot.ml.svc slots=1

      spot-worker-1.spot.ml.svc slots=1

      spot-worker-2.spot.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: spot-launcher
    uid: 968fa310-5d1e-5ffd-843c-6ef64c270241
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: spot
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: spot
      uid: b3eb3953-8bdf-560c-9e69-af9e969e2374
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
          image: registry.example.com/ml/spot:2.1
          command:
          - mpirun
          - --allow-run-as-root
          - -np
          - '3'
          - python
          - /srv/app/train.py
        restartPolicy: Never
  status:
    startTime: '2026-07-08T10:00:05Z'
    failed: 1
    conditions:
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:08:26Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
- apiVersion: v1
  kind: Pod
  metadata:
    name: spot-worker-0
    uid: 3eaf9e26-b097-525b-8ee2-e1b30ad1be95
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: spot
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: spot
      uid: b3eb3953-8bdf-560c-9e69-af9e969e2374
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/spot:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: spot-worker-0
    subdomain: spot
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
      image: registry.example.com/ml/spot:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: spot-worker-1
    uid: cd4e8eb8-644e-5d93-b1b9-188259df12db
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: spot
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: spot
      uid: b3eb3953-8bdf-560c-9e69-af9e969e2374
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/spot:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: spot-worker-1
    subdomain: spot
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
      lastTransitionTime: '2026-07-08T10:00:04Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/spot:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: spot-worker-2
    uid: d5ee7068-58eb-5256-a150-f4e80f91e28b
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: spot
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '2'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: spot
      uid: b3eb3953-8bdf-560c-9e69-af9e969e2374
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/spot:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: spot-worker-2
    subdomain: spot
    nodeName: gpu-3
  status:
    phase: Failed
    startTime: '2026-07-08T10:00:01Z'
    podIP: 10.42.3.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Ready
      status: 'False'
      lastTransitionTime: '2026-07-08T10:08:20Z'
    - type: DisruptionTarget
      status: 'True'
      lastTransitionTime: '2026-07-08T10:07:55Z'
      reason: TerminationByKubelet
      message: Pod was terminated in response to imminent node shutdown.
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/spot:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 137
          reason: Error
          startedAt: '2026-07-08T10:00:04Z'
          finishedAt: '2026-07-08T10:08:20Z'
      lastState: {}
    reason: Terminated
    message: Pod was terminated in response to imminent node shutdown.
- apiVersion: v1
  kind: Pod
  metadata:
    name: spot-launcher-r7d4x
    uid: be37f49e-a089-516e-9af3-5e25e3e84715
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: spot
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: spot-launcher
      uid: 968fa310-5d1e-5ffd-843c-6ef64c270241
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/spot:2.1
      command:
      - mpirun
      - --allow-run-as-root
      - -np
      - '3'
      - python
      - /srv/app/train.py
      env:
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
    restartPolicy: Never
    hostname: spot-launcher
    subdomain: spot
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
      lastTransitionTime: '2026-07-08T10:08:24Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/spot:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 1
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:08:24Z'
      lastState: {}
