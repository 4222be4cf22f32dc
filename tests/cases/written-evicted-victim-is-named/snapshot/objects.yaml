apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: pressure
    uid: ae8386b5-a272-5a6a-ba47-5215dc07884b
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
              image: registry.example.com/ml/pressure:2.1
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
              image: registry.example.com/ml/pressure:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                requests:
                  cpu: '8'
                  memory: 8Gi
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
      message: MPIJob ml/pressure is created.
    - type: Running
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/pressure is running.
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:08:26Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
    completionTime: '2026-07-08T10:08:26Z'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: pressure-config
    uid: e3a468c3-17e2-58c5-a3b1-5a7dafe1ed7d
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: pressure
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: pressure
      uid: ae8386b5-a272-5a6a-ba47-5215dc07884b
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'pressure-worker-0.pressure.ml.svc slots=1

      pressure-worker-1.pressure.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: pressure-launcher
    uid: d468002c-5668-5eb4-89ad-b05b8485f827
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: pressure
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: pressure
      uid: ae8386b5-a272-5a6a-ba47-5215dc07884b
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
          image: registry.example.com/ml/pressure:2.1
          command:
          - mpirun
          - --allow-run-as-root
          - -np
          - '2'
          - python
          - /srv/app/train.py
        restartPolicy: Never
  status:
    startTime: '2026-07-08T10:00:05Z'
    failed: 1
    conditions:
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:08:26Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
- apiVersion: v1
  kind: Pod
  metadata:
    name: pressure-worker-0
    uid: 8edbe6b8-1e7b-5cf5-b5fe-60555552e1a1
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: pressure
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: pressure
      uid: ae8386b5-a272-5a6a-ba47-5215dc07884b
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/pressure:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 8Gi
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: pressure-worker-0
    subdomain: pressure
    nodeName: gpu-1
  status:
    phase: Failed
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
      lastTransitionTime: '2026-07-08T10:08:20Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/pressure:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 137
          reason: Error
          startedAt: '2026-07-08T10:00:04Z'
          finishedAt: '2026-07-08T10:08:20Z'
      lastState: {}
    reason: Evicted
    message: 'The node was low on resource: memory. Threshold quantity: 750Mi, available:
      402Mi. Container worker was using 31Gi, request is 8Gi, has larger consumption
      of memory. '
- apiVersion: v1
  kind: Pod
  metadata:
    name: pressure-worker-1
    uid: 569441c7-8faa-51bf-b538-4a76218f493f
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: pressure
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: pressure
      uid: ae8386b5-a272-5a6a-ba47-5215dc07884b
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/pressure:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 8Gi
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: pressure-worker-1
    subdomain: pressure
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
      image: registry.example.com/ml/pressure:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: pressure-launcher-r7d4x
    uid: 61e88837-3101-586c-906a-98455c86337b
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: pressure
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: pressure-launcher
      uid: d468002c-5668-5eb4-89ad-b05b8485f827
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/pressure:2.1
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
    restartPolicy: Never
    hostname: pressure-launcher
    subdomain: pressure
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
      lastTransitionTime: '2026-07-08T10:08:24Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/pressure:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 1
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:08:24Z'
      lastState: {}
- apiVersion: v1
  kind: Event
  metadata:
    name: pressure-worker-0.18c0000000000000
    uid: b6f23e36-3640-5757-b7e3-12a0f347b468
    creationTimestamp: '2026-07-08T10:08:19Z'
    namespace: ml
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: pressure-worker-0
    uid: 8edbe6b8-1e7b-5cf5-b5fe-60555552e1a1
    namespace: ml
  type: Warning
  reason: Evicted
  message: 'The node was low on resource: memory. Threshold quantity: 750Mi, available:
    402Mi. Container worker was using 31Gi, request is 8Gi, has larger consumption
    of memory. '
  source:
    component: kubelet
  firstTimestamp: '2026-07-08T10:08:19Z'
  lastTimestamp: '2026-07-08T10:08:19Z'
  count: 1
