apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: vanished
    uid: 3a30d80e-2423-5404-9592-888bc40a328c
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
              image: registry.example.com/ml/vanished:2.1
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
              image: registry.example.com/ml/vanished:2.1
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
      message: MPIJob ml/vanished is created.
    - type: Running
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/vanished is running.
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:05:02Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
    completionTime: '2026-07-08T10:05:02Z'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: vanished-config
    uid: 54fa07c6-fa2d-5505-ab24-4e0f609db747
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: vanished
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: vanished
      uid: 3a30d80e-2423-5404-9592-888bc40a328c
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'vanished-worker-0.vanished.ml.svc slots=1

      vanished-worker-1.vanished.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: vanished-worker-0
    uid: e2bf334d-7095-5fd0-afe9-b31a6d50e892
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: vanished
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: vanished
      uid: 3a30d80e-2423-5404-9592-888bc40a328c
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/vanished:2.1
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
    hostname: vanished-worker-0
    subdomain: vanished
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
      image: registry.example.com/ml/vanished:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: vanished-worker-1
    uid: f3e4d1a2-0a3f-56fa-b369-9e92556ace0d
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: vanished
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: vanished
      uid: 3a30d80e-2423-5404-9592-888bc40a328c
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/vanished:2.1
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
    hostname: vanished-worker-1
    subdomain: vanished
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
      image: registry.example.com/ml/vanished:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
