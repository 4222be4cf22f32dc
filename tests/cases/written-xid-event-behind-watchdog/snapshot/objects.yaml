apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: xid
    uid: 694f1a48-2ea4-5558-8d72-3811b7c88672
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
              image: registry.example.com/ml/xid:2.1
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
              image: registry.example.com/ml/xid:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '2'
                requests:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '2'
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
      message: MPIJob ml/xid is created.
    - type: Running
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/xid is running.
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:20:22Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
    completionTime: '2026-07-08T10:20:22Z'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: xid-config
    uid: 80a4d236-f382-565b-8416-946080c2670e
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: xid
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: xid
      uid: 694f1a48-2ea4-5558-8d72-3811b7c88672
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'xid-worker-0.xid.ml.svc slots=2

      xid-worker-1.xid.ml.svc slots=2

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: xid-launcher
    uid: 10ffed8d-1cf5-5c80-a80c-45e2f42d478f
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: xid
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: xid
      uid: 694f1a48-2ea4-5558-8d72-3811b7c88672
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
          image: registry.example.com/ml/xid:2.1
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
      lastTransitionTime: '2026-07-08T10:20:22Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
- apiVersion: v1
  kind: Pod
  metadata:
    name: xid-worker-0
    uid: 8610d67e-0943-56e3-ad41-370a8410e22d
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: xid
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: xid
      uid: 694f1a48-2ea4-5558-8d72-3811b7c88672
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/xid:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '2'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '2'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: xid-worker-0
    subdomain: xid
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
      image: registry.example.com/ml/xid:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: xid-worker-1
    uid: bc4f50e5-d69d-5b59-964b-74505a40699d
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: xid
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: xid
      uid: 694f1a48-2ea4-5558-8d72-3811b7c88672
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/xid:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '2'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '2'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: xid-worker-1
    subdomain: xid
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
      image: registry.example.com/ml/xid:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: xid-launcher-r7d4x
    uid: 9fbd9bdb-fce3-5d3f-8d90-49cc3ebf6732
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: xid
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: xid-launcher
      uid: 10ffed8d-1cf5-5c80-a80c-45e2f42d478f
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/xid:2.1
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
    hostname: xid-launcher
    subdomain: xid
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
      lastTransitionTime: '2026-07-08T10:20:20Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/xid:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 134
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:20:20Z'
      lastState: {}
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-2
    uid: eba70a2f-19db-5a6b-84f6-741c70d6af2d
    creationTimestamp: '2026-06-28T00:00:00Z'
  spec: {}
  status:
    allocatable:
      cpu: '63'
      memory: 250Gi
      nvidia.com/gpu: '8'
      pods: '110'
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-06-28T00:00:00Z'
      reason: KubeletReady
- apiVersion: v1
  kind: Event
  metadata:
    name: gpu-2.18c0000000000001
    uid: 8461c135-2daa-572f-b055-481f5de48237
    creationTimestamp: '2026-07-08T10:09:58Z'
    namespace: default
  involvedObject:
    apiVersion: v1
    kind: Node
    name: gpu-2
    uid: eba70a2f-19db-5a6b-84f6-741c70d6af2d
  type: Warning
  reason: GPUXidError
  message: 'NVRM: Xid (PCI:0000:3b:00): 79, pid=48211, name=python, GPU has fallen
    off the bus.'
  source:
    component: kernel-monitor
  firstTimestamp: '2026-07-08T10:09:58Z'
  lastTimestamp: '2026-07-08T10:09:58Z'
  count: 1
