apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: bigimage
    uid: 392d7b60-4a67-56e2-b262-adb13d9c3a7b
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
              image: registry.example.com/ml/bigimage:2.1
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
              image: registry.example.com/ml/bigimage:2.1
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
      message: MPIJob ml/bigimage is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: bigimage-config
    uid: 316b1c40-332f-57d0-b67a-e45846ee55fd
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: bigimage
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: bigimage
      uid: 392d7b60-4a67-56e2-b262-adb13d9c3a7b
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'bigimage-worker-0.bigimage.ml.svc slots=1

      bigimage-worker-1.bigimage.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: bigimage-worker-0
    uid: d12ed1f9-c4ce-5c97-b1ec-03addbafb323
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: bigimage
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: bigimage
      uid: 392d7b60-4a67-56e2-b262-adb13d9c3a7b
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/bigimage:2.1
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
    hostname: bigimage-worker-0
    subdomain: bigimage
    nodeName: gpu-1
  status:
    phase: Pending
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
      lastTransitionTime: '2026-07-08T10:00:01Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/bigimage:2.1
      ready: false
      restartCount: 0
      state:
        waiting:
          reason: ContainerCreating
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: bigimage-worker-1
    uid: 60293f30-7b01-5f3c-9332-5ba9420517f6
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: bigimage
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: bigimage
      uid: 392d7b60-4a67-56e2-b262-adb13d9c3a7b
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/bigimage:2.1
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
    hostname: bigimage-worker-1
    subdomain: bigimage
    nodeName: gpu-2
  status:
    phase: Pending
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
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/bigimage:2.1
      ready: false
      restartCount: 0
      state:
        waiting:
          reason: ContainerCreating
      lastState: {}
- apiVersion: v1
  kind: Event
  metadata:
    name: bigimage-worker-0.18c0000000000000
    uid: 846a1ce5-ab80-5afa-9f4f-7e504e0cd0f2
    creationTimestamp: '2026-07-08T10:00:02Z'
    namespace: ml
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: bigimage-worker-0
    uid: d12ed1f9-c4ce-5c97-b1ec-03addbafb323
    namespace: ml
  type: Normal
  reason: Pulling
  message: Pulling image "registry.example.com/ml/bigimage:2.1"
  source:
    component: kubelet
  firstTimestamp: '2026-07-08T10:00:02Z'
  lastTimestamp: '2026-07-08T10:00:02Z'
  count: 1
- apiVersion: v1
  kind: Event
  metadata:
    name: bigimage-worker-1.18c0000000000001
    uid: adbf0414-c674-5d4b-941e-f1033be0dbb8
    creationTimestamp: '2026-07-08T10:00:02Z'
    namespace: ml
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: bigimage-worker-1
    uid: 60293f30-7b01-5f3c-9332-5ba9420517f6
    namespace: ml
  type: Normal
  reason: Pulling
  message: Pulling image "registry.example.com/ml/bigimage:2.1"
  source:
    component: kubelet
  firstTimestamp: '2026-07-08T10:00:02Z'
  lastTimestamp: '2026-07-08T10:00:02Z'
  count: 1
