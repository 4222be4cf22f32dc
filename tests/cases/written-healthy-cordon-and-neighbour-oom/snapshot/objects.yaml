apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: cordon
    uid: 23d2c31e-48ad-53fa-a066-03e7f9a7abe5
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
              image: registry.example.com/ml/cordon:2.1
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
              image: registry.example.com/ml/cordon:2.1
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
      message: MPIJob ml/cordon is created.
    - type: Running
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/cordon is running.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: cordon-config
    uid: ad7c0db1-8e71-574a-98ff-03be2ad6835f
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: cordon
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cordon
      uid: 23d2c31e-48ad-53fa-a066-03e7f9a7abe5
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'cordon-worker-0.cordon.ml.svc slots=1

      cordon-worker-1.cordon.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: cordon-launcher
    uid: a27e4d1e-6e20-5a81-a0a1-005dbc0020bd
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: cordon
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cordon
      uid: 23d2c31e-48ad-53fa-a066-03e7f9a7abe5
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
          image: registry.example.com/ml/cordon:2.1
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
    name: cordon-worker-0
    uid: 4b480fdc-33ae-5fa4-b018-ac5fab9ed99e
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: cordon
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cordon
      uid: 23d2c31e-48ad-53fa-a066-03e7f9a7abe5
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/cordon:2.1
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
    hostname: cordon-worker-0
    subdomain: cordon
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
      image: registry.example.com/ml/cordon:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: cordon-worker-1
    uid: a548b585-e16a-576c-b0f4-9c00cceb4ba5
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: cordon
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cordon
      uid: 23d2c31e-48ad-53fa-a066-03e7f9a7abe5
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/cordon:2.1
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
    hostname: cordon-worker-1
    subdomain: cordon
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
      image: registry.example.com/ml/cordon:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: cordon-launcher-r7d4x
    uid: ae808c01-2f31-541e-86cf-5ae3028b77cd
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: cordon
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: cordon-launcher
      uid: a27e4d1e-6e20-5a81-a0a1-005dbc0020bd
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/cordon:2.1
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
    hostname: cordon-launcher
    subdomain: cordon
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
      image: registry.example.com/ml/cordon:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:10Z'
      lastState: {}
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-1
    uid: 2de91810-f3d4-5f0a-96a3-3db745996093
    creationTimestamp: '2026-06-28T00:00:00Z'
  spec:
    unschedulable: true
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
    name: gpu-1.18c0000000000001
    uid: 648c6721-9798-59b9-9a9c-7428cf72f2d5
    creationTimestamp: '2026-07-08T10:06:40Z'
    namespace: default
  involvedObject:
    apiVersion: v1
    kind: Node
    name: gpu-1
    uid: 2de91810-f3d4-5f0a-96a3-3db745996093
  type: Normal
  reason: NodeNotSchedulable
  message: 'Node gpu-1 status is now: NodeNotSchedulable'
  source:
    component: kubelet
  firstTimestamp: '2026-07-08T10:06:40Z'
  lastTimestamp: '2026-07-08T10:06:40Z'
  count: 1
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
    name: gpu-2.18c0000000000003
    uid: d58bd691-f77c-5b62-9417-8e685a6022cc
    creationTimestamp: '2026-07-08T10:08:20Z'
    namespace: default
  involvedObject:
    apiVersion: v1
    kind: Node
    name: gpu-2
    uid: eba70a2f-19db-5a6b-84f6-741c70d6af2d
  type: Warning
  reason: OOMKilling
  message: 'Memory cgroup out of memory: Killed process 481220 (java) total-vm:48211044kB,
    anon-rss:32101220kB, file-rss:81220kB, shmem-rss:0kB, UID:0 pgtables:66120kB oom_score_adj:-997'
  source:
    component: kernel-monitor
  firstTimestamp: '2026-07-08T10:08:20Z'
  lastTimestamp: '2026-07-08T10:08:20Z'
  count: 1
- apiVersion: v1
  kind: Event
  metadata:
    name: cordon-worker-0.18c0000000000004
    uid: bba1a701-3a64-5fef-ae54-21e401d53bf4
    creationTimestamp: '2026-07-08T10:00:02Z'
    namespace: ml
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: cordon-worker-0
    uid: 4b480fdc-33ae-5fa4-b018-ac5fab9ed99e
    namespace: ml
  type: Warning
  reason: FailedMount
  message: 'MountVolume.SetUp failed for volume "ssh-auth" : failed to sync secret
    cache: timed out waiting for the condition'
  source:
    component: kubelet
  firstTimestamp: '2026-07-08T10:00:02Z'
  lastTimestamp: '2026-07-08T10:00:02Z'
  count: 1
