apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: rwo
    uid: 534a85c8-ae62-54d4-8043-741773c64672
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
              image: registry.example.com/ml/rwo:2.1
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
              image: registry.example.com/ml/rwo:2.1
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
      message: MPIJob ml/rwo is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: rwo-config
    uid: 0598bd2f-5492-58cd-9d91-fc39f277d3f8
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: rwo
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: rwo
      uid: 534a85c8-ae62-54d4-8043-741773c64672
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'rwo-worker-0.rwo.ml.svc slots=1

      rwo-worker-1.rwo.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: rwo-worker-0
    uid: 33f1183b-c8d2-56e4-bb0a-7935ad006e95
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: rwo
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: rwo
      uid: 534a85c8-ae62-54d4-8043-741773c64672
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/rwo:2.1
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
    hostname: rwo-worker-0
    subdomain: rwo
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
      image: registry.example.com/ml/rwo:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: rwo-worker-1
    uid: a0b5f158-bad9-5ccd-83f1-d6aeb3637f8e
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: rwo
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: rwo
      uid: 534a85c8-ae62-54d4-8043-741773c64672
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/rwo:2.1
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
    hostname: rwo-worker-1
    subdomain: rwo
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
      image: registry.example.com/ml/rwo:2.1
      ready: false
      restartCount: 0
      state:
        waiting:
          reason: ContainerCreating
      lastState: {}
- apiVersion: v1
  kind: Event
  metadata:
    name: rwo-worker-1.18c0000000000000
    uid: 4498c5d2-d7fb-5d9c-8caf-6187ecefe474
    creationTimestamp: '2026-07-08T10:00:02Z'
    namespace: ml
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: rwo-worker-1
    uid: a0b5f158-bad9-5ccd-83f1-d6aeb3637f8e
    namespace: ml
  type: Warning
  reason: FailedAttachVolume
  message: Multi-Attach error for volume "pvc-7c1e0b52" Volume is already used by
    pod(s) rwo-worker-0
  source:
    component: attachdetach-controller
  firstTimestamp: '2026-07-08T10:00:02Z'
  lastTimestamp: '2026-07-08T10:00:02Z'
  count: 1
