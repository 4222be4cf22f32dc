apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: steady
    uid: 35c3d670-8d61-574a-bb7a-6dd1a2ddf3d4
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    annotations:
      rankwatch/stall-after: 4h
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
              image: registry.example.com/ml/steady:2.1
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
              image: registry.example.com/ml/steady:2.1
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
      message: MPIJob ml/steady is created.
    - type: Running
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/steady is running.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: steady-config
    uid: 1266866c-0441-5bb3-9bd3-16cee7f447f8
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: steady
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: steady
      uid: 35c3d670-8d61-574a-bb7a-6dd1a2ddf3d4
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'steady-worker-0.steady.ml.svc slots=1

      steady-worker-1.steady.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: steady-launcher
    uid: e9110691-7060-5a82-a1d0-0516706a43aa
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: steady
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: steady
      uid: 35c3d670-8d61-574a-bb7a-6dd1a2ddf3d4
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
          image: registry.example.com/ml/steady:2.1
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
    name: steady-worker-0
    uid: a9c17345-1750-501c-b795-1560929e7319
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: steady
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: steady
      uid: 35c3d670-8d61-574a-bb7a-6dd1a2ddf3d4
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/steady:2.1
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
    hostname: steady-worker-0
    subdomain: steady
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
      image: registry.example.com/ml/steady:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: steady-worker-1
    uid: d2bb7d5a-6f10-583c-85d5-698e4d83db30
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: steady
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: steady
      uid: 35c3d670-8d61-574a-bb7a-6dd1a2ddf3d4
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/steady:2.1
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
    hostname: steady-worker-1
    subdomain: steady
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
      image: registry.example.com/ml/steady:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: steady-launcher-r7d4x
    uid: 3405c70c-6cb8-5372-a70f-acd357dcdeeb
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: steady
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: steady-launcher
      uid: e9110691-7060-5a82-a1d0-0516706a43aa
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/steady:2.1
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
    hostname: steady-launcher
    subdomain: steady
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
      image: registry.example.com/ml/steady:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:10Z'
      lastState: {}
