apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: metered
    uid: 5613de52-5d58-5ebd-9eee-6c5c9da6cf54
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
              image: registry.example.com/ml/metered:2.1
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
              image: registry.example.com/ml/metered:2.1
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
      message: MPIJob ml/metered is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: metered-config
    uid: 7418fa76-c031-5d5e-a93a-c719edad5e0f
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: metered
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: metered
      uid: 5613de52-5d58-5ebd-9eee-6c5c9da6cf54
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'metered-worker-0.metered.ml.svc slots=1

      metered-worker-1.metered.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: metered-worker-0
    uid: f597f1bb-7925-5862-953b-212f31597e66
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: metered
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: metered
      uid: 5613de52-5d58-5ebd-9eee-6c5c9da6cf54
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/metered:2.1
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
    hostname: metered-worker-0
    subdomain: metered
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
      image: registry.example.com/ml/metered:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: metered-worker-1
    uid: 2c3042d1-c8c4-5d86-a4ae-956a54c9cb41
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: metered
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: metered
      uid: 5613de52-5d58-5ebd-9eee-6c5c9da6cf54
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/metered:2.1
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
    hostname: metered-worker-1
    subdomain: metered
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
      image: registry.example.com/ml/metered:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: metered-launcher
    uid: 42d7dc72-a1fb-5e81-abbd-d9d79f14c3ab
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: metered
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: metered
      uid: 5613de52-5d58-5ebd-9eee-6c5c9da6cf54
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
          image: registry.example.com/ml/metered:2.1
          command:
          - mpirun
          - --allow-run-as-root
          - -np
          - '2'
          - python
          - /srv/app/train.py
        restartPolicy: OnFailure
  status:
    startTime: '2026-07-08T10:00:05Z'
- apiVersion: v1
  kind: Event
  metadata:
    name: metered-launcher.18c0000000000001
    uid: 5f41c23d-c6e3-5e24-b963-5d06ff4ea88b
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: metered-launcher
    uid: 42d7dc72-a1fb-5e81-abbd-d9d79f14c3ab
    namespace: ml
  type: Warning
  reason: FailedCreate
  message: 'Error creating: pods "metered-launcher-h2v9c" is forbidden: failed quota:
    compute: must specify limits.cpu for: launcher; limits.memory for: launcher'
  source:
    component: job-controller
  firstTimestamp: '2026-07-08T10:00:06Z'
  lastTimestamp: '2026-07-08T10:09:40Z'
  count: 9
