apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: epochs
    uid: 657e2d80-f6e9-5426-ae81-125d13a5c60f
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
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
              image: registry.example.com/ml/epochs:2.1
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
              image: registry.example.com/ml/epochs:2.1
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
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/epochs is created.
    - type: Running
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/epochs is running.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: epochs-config
    uid: fdf2a4c3-9509-5545-979f-8935870d2f28
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: epochs
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: epochs
      uid: 657e2d80-f6e9-5426-ae81-125d13a5c60f
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'epochs-worker-0.epochs.ml.svc slots=1

      epochs-worker-1.epochs.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: epochs-launcher
    uid: b2be0804-c536-58ec-88d6-9318b5cd0f86
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: epochs
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: epochs
      uid: 657e2d80-f6e9-5426-ae81-125d13a5c60f
      controller: true
      blockOwnerDeletion: true
  spec:
    backoffLimit: 6
    completions: 1
    parallelism: 1
    template:
      spec:
        containers:
        - name: launcher
          image: registry.example.com/ml/epochs:2.1
          command:
          - mpirun
          - --allow-run-as-root
          - -np
          - '2'
          - python
          - /srv/app/train.py
        restartPolicy: OnFailure
  status:
    active: 1
    startTime: '2026-07-08T10:00:05Z'
- apiVersion: v1
  kind: Pod
  metadata:
    name: epochs-worker-0
    uid: 4883a695-cc96-5f34-ace9-f4cbc9665d09
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: epochs
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: epochs
      uid: 657e2d80-f6e9-5426-ae81-125d13a5c60f
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/epochs:2.1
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
    hostname: epochs-worker-0
    subdomain: epochs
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
      image: registry.example.com/ml/epochs:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: epochs-worker-1
    uid: 8a31a9b8-fee3-5abb-9b56-16f9d786c446
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: epochs
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: epochs
      uid: 657e2d80-f6e9-5426-ae81-125d13a5c60f
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/epochs:2.1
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
    hostname: epochs-worker-1
    subdomain: epochs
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
      image: registry.example.com/ml/epochs:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: epochs-launcher-r7d4x
    uid: c399ec14-b776-56af-a94f-50874973d767
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: epochs
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: epochs-launcher
      uid: b2be0804-c536-58ec-88d6-9318b5cd0f86
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/epochs:2.1
      command:
      - mpirun
      - --allow-run-as-root
      - -np
      - '2'
      - python
      - /srv/app/train.py
      env:
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
    restartPolicy: OnFailure
    hostname: epochs-launcher
    subdomain: epochs
    nodeName: cpu-1
  status:
    phase: Running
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
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/epochs:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:10Z'
      lastState: {}
