apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: shipper
    uid: 6d504f33-5b66-5a4e-b064-25399a86c9cb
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
              image: registry.example.com/ml/shipper:2.1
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
              image: registry.example.com/ml/shipper:2.1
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
      message: MPIJob ml/shipper is created.
    - type: Running
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/shipper is running.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: shipper-config
    uid: 3fc7ff9e-18be-588d-b689-a5a71c2b354a
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: shipper
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: shipper
      uid: 6d504f33-5b66-5a4e-b064-25399a86c9cb
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'shipper-worker-0.shipper.ml.svc slots=1

      shipper-worker-1.shipper.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: shipper-launcher
    uid: c31e7af8-e993-54b2-b22a-8fe862e709d5
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: shipper
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: shipper
      uid: 6d504f33-5b66-5a4e-b064-25399a86c9cb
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
          image: registry.example.com/ml/shipper:2.1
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
    name: shipper-worker-0
    uid: e8a3ba21-def1-58f2-91fc-51dc68b1bca5
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: shipper
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: shipper
      uid: 6d504f33-5b66-5a4e-b064-25399a86c9cb
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/shipper:2.1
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
    - name: fluent-bit
      image: registry.example.com/mirror/fluent-bit:1.22
    restartPolicy: Never
    hostname: shipper-worker-0
    subdomain: shipper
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
    - name: fluent-bit
      image: registry.example.com/mirror/fluent-bit:1.22
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:07Z'
      lastState: {}
    - name: worker
      image: registry.example.com/ml/shipper:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: shipper-worker-1
    uid: 6f439dcf-4df2-55c9-b788-9514507527bf
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: shipper
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: shipper
      uid: 6d504f33-5b66-5a4e-b064-25399a86c9cb
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/shipper:2.1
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
    - name: fluent-bit
      image: registry.example.com/mirror/fluent-bit:1.22
    restartPolicy: Never
    hostname: shipper-worker-1
    subdomain: shipper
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
    - name: fluent-bit
      image: registry.example.com/mirror/fluent-bit:1.22
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:07Z'
      lastState: {}
    - name: worker
      image: registry.example.com/ml/shipper:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: shipper-launcher-r7d4x
    uid: 572d8866-4ae9-5edd-820b-1bddebd27d5d
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: shipper
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: shipper-launcher
      uid: c31e7af8-e993-54b2-b22a-8fe862e709d5
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/shipper:2.1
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
    - name: fluent-bit
      image: registry.example.com/mirror/fluent-bit:1.22
    restartPolicy: OnFailure
    hostname: shipper-launcher
    subdomain: shipper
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
    - name: fluent-bit
      image: registry.example.com/mirror/fluent-bit:1.22
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:07Z'
      lastState: {}
    - name: launcher
      image: registry.example.com/ml/shipper:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:10Z'
      lastState: {}
