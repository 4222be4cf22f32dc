apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: tainted
    uid: eaa1f440-ca0f-56b1-91b0-5ee38a71b970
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
              image: registry.example.com/ml/tainted:2.1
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
              image: registry.example.com/ml/tainted:2.1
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
      message: MPIJob ml/tainted is created.
    - type: Running
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/tainted is running.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: tainted-config
    uid: d3a05678-31de-56c5-8779-649ba6300c29
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: tainted
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: tainted
      uid: eaa1f440-ca0f-56b1-91b0-5ee38a71b970
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'tainted-worker-0.tainted.ml.svc slots=1

      tainted-worker-1.tainted.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: tainted-launcher
    uid: 532aaf80-0ca9-574d-b722-2ca930e168cb
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: tainted
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: tainted
      uid: eaa1f440-ca0f-56b1-91b0-5ee38a71b970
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
          image: registry.example.com/ml/tainted:2.1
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
    name: tainted-worker-0
    uid: ca450fef-bd18-5cf6-bf6d-d245d49bc5d0
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: tainted
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: tainted
      uid: eaa1f440-ca0f-56b1-91b0-5ee38a71b970
      controller: true
      blockOwnerDeletion: true
    deletionTimestamp: '2026-07-08T10:14:40Z'
    deletionGracePeriodSeconds: 30
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/tainted:2.1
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
    hostname: tainted-worker-0
    subdomain: tainted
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
      status: 'False'
      lastTransitionTime: '2026-07-08T10:09:10Z'
    - type: DisruptionTarget
      status: 'True'
      lastTransitionTime: '2026-07-08T10:14:10Z'
      reason: DeletionByTaintManager
      message: 'Taint manager: deleting due to NoExecute taint'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/tainted:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: tainted-worker-1
    uid: fb53d205-e0e4-511f-bbe7-904592240812
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: tainted
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: tainted
      uid: eaa1f440-ca0f-56b1-91b0-5ee38a71b970
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/tainted:2.1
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
    hostname: tainted-worker-1
    subdomain: tainted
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
      image: registry.example.com/ml/tainted:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: tainted-launcher-r7d4x
    uid: f55c95a0-fa4a-5584-93e6-d8e272f68843
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: tainted
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: tainted-launcher
      uid: 532aaf80-0ca9-574d-b722-2ca930e168cb
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/tainted:2.1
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
    hostname: tainted-launcher
    subdomain: tainted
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
      image: registry.example.com/ml/tainted:2.1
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
    taints:
    - key: node.kubernetes.io/unreachable
      effect: NoExecute
      timeAdded: '2026-07-08T10:09:10Z'
  status:
    allocatable:
      cpu: '63'
      memory: 250Gi
      nvidia.com/gpu: '8'
      pods: '110'
    conditions:
    - type: Ready
      status: Unknown
      lastTransitionTime: '2026-07-08T10:09:10Z'
      reason: NodeStatusUnknown
      message: Kubelet stopped posting node status.
