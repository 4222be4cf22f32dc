apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: mesh
    uid: 6ea7b376-ec55-534a-8e3a-c5efc036771b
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
              image: registry.example.com/ml/mesh:2.1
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
              image: registry.example.com/ml/mesh:2.1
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
      message: MPIJob ml/mesh is created.
    - type: Running
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/mesh is running.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: mesh-config
    uid: 5dc4c039-3df9-50c2-afab-51671541fb66
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: mesh
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mesh
      uid: 6ea7b376-ec55-534a-8e3a-c5efc036771b
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'mesh-worker-0.mesh.ml.svc slots=1

      mesh-worker-1.mesh.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: mesh-launcher
    uid: d5716b9f-f126-5421-b73b-146a356cc78e
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: mesh
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mesh
      uid: 6ea7b376-ec55-534a-8e3a-c5efc036771b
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
          image: registry.example.com/ml/mesh:2.1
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
    name: mesh-worker-0
    uid: 1b58a381-5bd0-5f0e-8654-331534b54b19
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: mesh
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mesh
      uid: 6ea7b376-ec55-534a-8e3a-c5efc036771b
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/mesh:2.1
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
    hostname: mesh-worker-0
    subdomain: mesh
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
      image: registry.example.com/ml/mesh:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: mesh-worker-1
    uid: 9fcd392c-88e8-51a6-8874-3ead187ff84a
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: mesh
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: mesh
      uid: 6ea7b376-ec55-534a-8e3a-c5efc036771b
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/mesh:2.1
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
    hostname: mesh-worker-1
    subdomain: mesh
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
      image: registry.example.com/ml/mesh:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: mesh-launcher-r7d4x
    uid: 11f5aa08-3807-590e-b2e6-34e158e0de79
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: mesh
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: mesh-launcher
      uid: d5716b9f-f126-5421-b73b-146a356cc78e
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/mesh:2.1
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
    hostname: mesh-launcher
    subdomain: mesh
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
      lastTransitionTime: '2026-07-08T10:06:40Z'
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
      image: registry.example.com/ml/mesh:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:06:40Z'
      lastState: {}
