apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: mystery
    uid: f76514de-b41f-51a8-8800-498e5b773512
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    slotsPerWorker: 1
    mpiReplicaSpecs:
      Launcher:
        replicas: 1
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: launcher
              image: registry.example.com/ml/mystery:2.1
              command:
              - /opt/run/all.sh
      Worker:
        replicas: 2
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/mystery:2.1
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
      message: MPIJob ml/mystery is created.
    - type: Running
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/mystery is running.
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:05:02Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
    completionTime: '2026-07-08T10:05:02Z'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: mystery-config
    uid: fa00376c-1602-547f-8b3c-9b7e53dbfa4b
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: mystery
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mystery
      uid: f76514de-b41f-51a8-8800-498e5b773512
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'mystery-worker-0.mystery.ml.svc slots=1

      mystery-worker-1.mystery.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: mystery-launcher
    uid: d762b521-661f-50a9-91a5-bda151da8ef5
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: mystery
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mystery
      uid: f76514de-b41f-51a8-8800-498e5b773512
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
          image: registry.example.com/ml/mystery:2.1
          command:
          - /opt/run/all.sh
        restartPolicy: Never
  status:
    startTime: '2026-07-08T10:00:05Z'
    failed: 1
    conditions:
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:05:02Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
- apiVersion: v1
  kind: Pod
  metadata:
    name: mystery-worker-0
    uid: 9c1f1a01-b61b-5e9f-b12b-524561ffc788
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: mystery
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mystery
      uid: f76514de-b41f-51a8-8800-498e5b773512
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/mystery:2.1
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
    hostname: mystery-worker-0
    subdomain: mystery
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
      image: registry.example.com/ml/mystery:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: mystery-worker-1
    uid: 42d6d9f0-3bde-55a6-bf10-171399eb516f
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: mystery
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mystery
      uid: f76514de-b41f-51a8-8800-498e5b773512
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/mystery:2.1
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
    hostname: mystery-worker-1
    subdomain: mystery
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
      image: registry.example.com/ml/mystery:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: mystery-launcher-r7d4x
    uid: 080bba72-e240-5341-b211-53fd42450657
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: mystery
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: mystery-launcher
      uid: d762b521-661f-50a9-91a5-bda151da8ef5
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/mystery:2.1
      command:
      - /opt/run/all.sh
      env:
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
    restartPolicy: Never
    hostname: mystery-launcher
    subdomain: mystery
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
      lastTransitionTime: '2026-07-08T10:05:00Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/mystery:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 42
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:05:00Z'
      lastState: {}
