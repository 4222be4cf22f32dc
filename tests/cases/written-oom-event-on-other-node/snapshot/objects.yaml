apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: memory
    uid: ffb6d8e2-b732-5945-9bf4-3c6d1c23b403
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
              image: registry.example.com/ml/memory:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '6'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 3
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/memory:2.1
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
      message: MPIJob ml/memory is created.
    - type: Running
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/memory is running.
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:10:12Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
    completionTime: '2026-07-08T10:10:12Z'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: memory-config
    uid: 13c8d300-6040-59b0-be9b-61c68a947f99
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: memory
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: memory
      uid: ffb6d8e2-b732-5945-9bf4-3c6d1c23b403
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'memory-worker-0.memory.ml.svc slots=2

      memory-worker-1.memory.ml.svc slots=2

      memory-worker-2.memory.ml.svc slots=2

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: memory-launcher
    uid: 6d592fa7-93e8-54eb-a414-97c55d71c909
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: memory
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: memory
      uid: ffb6d8e2-b732-5945-9bf4-3c6d1c23b403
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
          image: registry.example.com/ml/memory:2.1
          command:
          - mpirun
          - --allow-run-as-root
          - -np
          - '6'
          - python
          - /srv/app/train.py
        restartPolicy: Never
  status:
    startTime: '2026-07-08T10:00:05Z'
    failed: 1
    conditions:
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:10:12Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
- apiVersion: v1
  kind: Pod
  metadata:
    name: memory-worker-0
    uid: 53de6f55-e5a4-56a4-ad81-957914397b2e
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: memory
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: memory
      uid: ffb6d8e2-b732-5945-9bf4-3c6d1c23b403
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/memory:2.1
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
    hostname: memory-worker-0
    subdomain: memory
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
      image: registry.example.com/ml/memory:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: memory-worker-1
    uid: d0eb161f-01a4-5b21-98a7-73b1cc6f226a
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: memory
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: memory
      uid: ffb6d8e2-b732-5945-9bf4-3c6d1c23b403
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/memory:2.1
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
    hostname: memory-worker-1
    subdomain: memory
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
      image: registry.example.com/ml/memory:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: memory-worker-2
    uid: 535353ba-3098-569c-9f06-ccdb83786857
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: memory
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '2'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: memory
      uid: ffb6d8e2-b732-5945-9bf4-3c6d1c23b403
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/memory:2.1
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
    hostname: memory-worker-2
    subdomain: memory
    nodeName: gpu-3
  status:
    phase: Running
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
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:04Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/memory:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: memory-launcher-r7d4x
    uid: b99e1dd4-13dd-5b06-b266-5689c09158d7
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: memory
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: memory-launcher
      uid: 6d592fa7-93e8-54eb-a414-97c55d71c909
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/memory:2.1
      command:
      - mpirun
      - --allow-run-as-root
      - -np
      - '6'
      - python
      - /srv/app/train.py
      env:
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
    restartPolicy: Never
    hostname: memory-launcher
    subdomain: memory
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
      lastTransitionTime: '2026-07-08T10:10:10Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/memory:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 137
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:10:10Z'
      lastState: {}
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-1
    uid: 2de91810-f3d4-5f0a-96a3-3db745996093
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
  kind: Node
  metadata:
    name: gpu-3
    uid: f6027ea8-7811-5922-ac92-e4801e362e55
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
    name: gpu-3.18c0000000000003
    uid: 013e539e-ddbc-564a-9ed9-197ce6953f6f
    creationTimestamp: '2026-07-08T10:05:00Z'
    namespace: default
  involvedObject:
    apiVersion: v1
    kind: Node
    name: gpu-3
    uid: f6027ea8-7811-5922-ac92-e4801e362e55
  type: Warning
  reason: OOMKilling
  message: 'Memory cgroup out of memory: Killed process 481220 (java) total-vm:48211044kB,
    anon-rss:32101220kB, file-rss:81220kB, shmem-rss:0kB, UID:0 pgtables:66120kB oom_score_adj:-997'
  source:
    component: kernel-monitor
  firstTimestamp: '2026-07-08T10:05:00Z'
  lastTimestamp: '2026-07-08T10:05:00Z'
  count: 1
