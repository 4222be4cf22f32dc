apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: mtls
    uid: 891ec844-991c-5f59-b5f8-ecb9076b5db5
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
              image: registry.example.com/ml/mtls:2.1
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
              image: registry.example.com/ml/mtls:2.1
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
      message: MPIJob ml/mtls is created.
    - type: Running
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/mtls is running.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: mtls-config
    uid: 7b700a92-cf79-571a-89a3-bfc53fc9a0ba
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: mtls
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mtls
      uid: 891ec844-991c-5f59-b5f8-ecb9076b5db5
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'mtls-worker-0.mtls.ml.svc slots=1

      mtls-worker-1.mtls.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: mtls-launcher
    uid: c9106ee8-6eb8-542b-bf79-28f2dcf0951c
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: mtls
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mtls
      uid: 891ec844-991c-5f59-b5f8-ecb9076b5db5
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
          image: registry.example.com/ml/mtls:2.1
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
    name: mtls-worker-0
    uid: b8aee59b-f00d-5155-b05c-e157dd0db033
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: mtls
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mtls
      uid: 891ec844-991c-5f59-b5f8-ecb9076b5db5
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/mtls:2.1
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
    - name: istio-proxy
      image: registry.example.com/mirror/istio-proxy:1.22
    restartPolicy: Never
    hostname: mtls-worker-0
    subdomain: mtls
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
    - name: istio-proxy
      image: registry.example.com/mirror/istio-proxy:1.22
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:07Z'
      lastState: {}
    - name: worker
      image: registry.example.com/ml/mtls:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: mtls-worker-1
    uid: 414837cf-2a89-5500-97dd-f20bdf041dbe
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: mtls
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mtls
      uid: 891ec844-991c-5f59-b5f8-ecb9076b5db5
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/mtls:2.1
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
    - name: istio-proxy
      image: registry.example.com/mirror/istio-proxy:1.22
    restartPolicy: Never
    hostname: mtls-worker-1
    subdomain: mtls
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
    - name: istio-proxy
      image: registry.example.com/mirror/istio-proxy:1.22
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:07Z'
      lastState: {}
    - name: worker
      image: registry.example.com/ml/mtls:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: mtls-launcher-r7d4x
    uid: 824b2efa-adef-5fac-beeb-5a88a69767ae
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: mtls
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: mtls-launcher
      uid: c9106ee8-6eb8-542b-bf79-28f2dcf0951c
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/mtls:2.1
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
    - name: istio-proxy
      image: registry.example.com/mirror/istio-proxy:1.22
    restartPolicy: OnFailure
    hostname: mtls-launcher
    subdomain: mtls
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
      status: 'False'
      lastTransitionTime: '2026-07-08T10:08:22Z'
    containerStatuses:
    - name: istio-proxy
      image: registry.example.com/mirror/istio-proxy:1.22
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:07Z'
      lastState: {}
    - name: launcher
      image: registry.example.com/ml/mtls:2.1
      ready: false
      restartCount: 5
      state:
        waiting:
          reason: CrashLoopBackOff
          message: back-off 40s restarting failed container
      lastState:
        terminated:
          exitCode: 255
          reason: Error
          startedAt: '2026-07-08T10:08:20Z'
          finishedAt: '2026-07-08T10:08:22Z'
