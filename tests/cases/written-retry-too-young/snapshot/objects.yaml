apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: again
    uid: c5a46dd8-5a2e-5653-a542-315875681ff4
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    slotsPerWorker: 2
    mpiReplicaSpecs:
      Launcher:
        replicas: 1
        restartPolicy: OnFailure
        template:
          spec:
            containers:
            - name: launcher
              image: registry.example.com/ml/again:2.1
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
              image: registry.example.com/ml/again:2.1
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
      message: MPIJob ml/again is created.
    - type: Running
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/again is running.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: again-config
    uid: 164288a4-6879-5264-8b61-d21947c8d3a9
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: again
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: again
      uid: c5a46dd8-5a2e-5653-a542-315875681ff4
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'again-worker-0.again.ml.svc slots=2

      again-worker-1.again.ml.svc slots=2

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: again-launcher
    uid: 3d6b9e7a-c73d-5179-846e-acffeffc9de4
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: again
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: again
      uid: c5a46dd8-5a2e-5653-a542-315875681ff4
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
          image: registry.example.com/ml/again:2.1
          command:
          - mpirun
          - --allow-run-as-root
          - -np
          - '4'
          - python
          - /srv/app/train.py
        restartPolicy: OnFailure
  status:
    active: 1
    startTime: '2026-07-08T10:00:05Z'
- apiVersion: v1
  kind: Pod
  metadata:
    name: again-worker-0
    uid: c123906c-621b-59fa-ae3f-3735c5005e16
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: again
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: again
      uid: c5a46dd8-5a2e-5653-a542-315875681ff4
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/again:2.1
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
    hostname: again-worker-0
    subdomain: again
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
      image: registry.example.com/ml/again:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: again-worker-1
    uid: ed77feaa-6176-5068-8acb-82be243b977e
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: again
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: again
      uid: c5a46dd8-5a2e-5653-a542-315875681ff4
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/again:2.1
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
    hostname: again-worker-1
    subdomain: again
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
      image: registry.example.com/ml/again:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: again-launcher-r7d4x
    uid: 2af10b94-d55b-52c4-835d-e87eb452c501
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: again
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: again-launcher
      uid: 3d6b9e7a-c73d-5179-846e-acffeffc9de4
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/again:2.1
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
    restartPolicy: OnFailure
    hostname: again-launcher
    subdomain: again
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
      lastTransitionTime: '2026-07-08T10:10:22Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/again:2.1
      ready: true
      restartCount: 1
      state:
        running:
          startedAt: '2026-07-08T10:10:22Z'
      lastState:
        terminated:
          exitCode: 1
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:10:10Z'
