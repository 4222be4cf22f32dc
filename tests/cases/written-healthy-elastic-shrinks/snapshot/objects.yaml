apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: flex
    uid: 0af31d28-1243-5e65-87a4-93d152af240d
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
              image: registry.example.com/ml/flex:2.1
              command:
              - horovodrun
              - -np
              - '2'
              - --min-np
              - '2'
              - --max-np
              - '3'
              - --host-discovery-script
              - /etc/mpi/discover_hosts.sh
              - python
              - /srv/app/train.py
      Worker:
        replicas: 3
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/flex:2.1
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
      message: MPIJob ml/flex is created.
    - type: Running
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/flex is running.
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:05:01Z'
      reason: MPIJobEvicted
      message: 1/3 workers are evicted
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: flex-config
    uid: b6a341b1-6303-5dbf-9ff2-6f16ef6dd2c4
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: flex
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: flex
      uid: 0af31d28-1243-5e65-87a4-93d152af240d
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'flex-worker-0.flex.ml.svc slots=1

      flex-worker-1.flex.ml.svc slots=1

      flex-worker-2.flex.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: flex-launcher
    uid: 9d42390e-4ae5-5830-85ec-f987ef5f1f4a
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: flex
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: flex
      uid: 0af31d28-1243-5e65-87a4-93d152af240d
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
          image: registry.example.com/ml/flex:2.1
          command:
          - horovodrun
          - -np
          - '2'
          - --min-np
          - '2'
          - --max-np
          - '3'
          - --host-discovery-script
          - /etc/mpi/discover_hosts.sh
          - python
          - /srv/app/train.py
        restartPolicy: OnFailure
  status:
    active: 1
    startTime: '2026-07-08T10:00:05Z'
- apiVersion: v1
  kind: Pod
  metadata:
    name: flex-worker-0
    uid: fb59f72e-9954-5662-a158-bb3ecb712805
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: flex
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: flex
      uid: 0af31d28-1243-5e65-87a4-93d152af240d
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/flex:2.1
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
    hostname: flex-worker-0
    subdomain: flex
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
      image: registry.example.com/ml/flex:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: flex-worker-1
    uid: b40cc55e-c9f6-550f-af6d-a5557477b751
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: flex
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: flex
      uid: 0af31d28-1243-5e65-87a4-93d152af240d
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/flex:2.1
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
    hostname: flex-worker-1
    subdomain: flex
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
      image: registry.example.com/ml/flex:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: flex-worker-2
    uid: 6e99b6e8-da96-533f-ab92-95c45397eb7f
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: flex
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '2'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: flex
      uid: 0af31d28-1243-5e65-87a4-93d152af240d
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/flex:2.1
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
    hostname: flex-worker-2
    subdomain: flex
    nodeName: gpu-3
  status:
    phase: Failed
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
      status: 'False'
      lastTransitionTime: '2026-07-08T10:05:00Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/flex:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 137
          reason: Error
          startedAt: '2026-07-08T10:00:04Z'
          finishedAt: '2026-07-08T10:05:00Z'
      lastState: {}
    reason: Evicted
    message: 'The node was low on resource: memory. Threshold quantity: 100Mi, available:
      61Mi. '
- apiVersion: v1
  kind: Pod
  metadata:
    name: flex-launcher-r7d4x
    uid: 1df5346a-32af-54b1-a299-3037138e5f29
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: flex
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: flex-launcher
      uid: 9d42390e-4ae5-5830-85ec-f987ef5f1f4a
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/flex:2.1
      command:
      - horovodrun
      - -np
      - '2'
      - --min-np
      - '2'
      - --max-np
      - '3'
      - --host-discovery-script
      - /etc/mpi/discover_hosts.sh
      - python
      - /srv/app/train.py
      env:
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
    restartPolicy: OnFailure
    hostname: flex-launcher
    subdomain: flex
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
      image: registry.example.com/ml/flex:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:10Z'
      lastState: {}
