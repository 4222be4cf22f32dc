apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: shell
    uid: 887767fa-9e0a-5a92-8d64-c89ce2e0c41d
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
              image: registry.example.com/ml/shell:2.1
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
              image: registry.example.com/ml/shell:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                requests:
                  cpu: '8'
                  memory: 32Gi
              command:
              - python
              - /srv/app/prepare.py
    mpiImplementation: OpenMPI
    launcherCreationPolicy: AtStartup
    runPolicy:
      cleanPodPolicy: None
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/shell is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: shell-config
    uid: 42703ab5-e23d-565b-9a79-849b08247bb2
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: shell
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: shell
      uid: 887767fa-9e0a-5a92-8d64-c89ce2e0c41d
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'shell-worker-0.shell.ml.svc slots=1

      shell-worker-1.shell.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: shell-launcher
    uid: d59f23cc-d6aa-5f9e-8470-1d055586b489
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: shell
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: shell
      uid: 887767fa-9e0a-5a92-8d64-c89ce2e0c41d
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
          image: registry.example.com/ml/shell:2.1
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
    name: shell-worker-0
    uid: d0c431bf-0633-5efa-be0d-908e7599a81a
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: shell
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: shell
      uid: 887767fa-9e0a-5a92-8d64-c89ce2e0c41d
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/shell:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - python
      - /srv/app/prepare.py
    restartPolicy: Never
    hostname: shell-worker-0
    subdomain: shell
    nodeName: gpu-1
  status:
    phase: Succeeded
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
      lastTransitionTime: '2026-07-08T10:00:05Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/shell:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-07-08T10:00:03Z'
          finishedAt: '2026-07-08T10:00:05Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: shell-worker-1
    uid: 1c3457dd-7177-5f3a-badd-c1f9a7d24590
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: shell
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: shell
      uid: 887767fa-9e0a-5a92-8d64-c89ce2e0c41d
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/shell:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - python
      - /srv/app/prepare.py
    restartPolicy: Never
    hostname: shell-worker-1
    subdomain: shell
    nodeName: gpu-2
  status:
    phase: Succeeded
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
      lastTransitionTime: '2026-07-08T10:00:05Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/shell:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-07-08T10:00:03Z'
          finishedAt: '2026-07-08T10:00:05Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: shell-launcher-r7d4x
    uid: 28abee00-b94e-5b63-b1ce-5c8522135de0
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: shell
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: shell-launcher
      uid: d59f23cc-d6aa-5f9e-8470-1d055586b489
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/shell:2.1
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
    restartPolicy: OnFailure
    hostname: shell-launcher
    subdomain: shell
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
      lastTransitionTime: '2026-07-08T10:05:11Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/shell:2.1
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
          startedAt: '2026-07-08T10:05:00Z'
          finishedAt: '2026-07-08T10:05:11Z'
