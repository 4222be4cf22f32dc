apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: cosched
    uid: 91746643-26df-5216-a398-73ab6e45c4bd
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
              image: registry.example.com/ml/cosched:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '3'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 3
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/cosched:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
                requests:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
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
      message: MPIJob ml/cosched is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: cosched-config
    uid: d5d9354f-6a47-5d0b-a8f4-458ac19e37ab
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: cosched
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cosched
      uid: 91746643-26df-5216-a398-73ab6e45c4bd
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'cosched-worker-0.cosched.ml.svc slots=1

      cosched-worker-1.cosched.ml.svc slots=1

      cosched-worker-2.cosched.ml.svc slots=1

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: cosched-launcher
    uid: 0b910c11-4a38-51bd-a473-b72a2324fa89
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: cosched
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cosched
      uid: 91746643-26df-5216-a398-73ab6e45c4bd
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
          image: registry.example.com/ml/cosched:2.1
          command:
          - mpirun
          - --allow-run-as-root
          - -np
          - '3'
          - python
          - /srv/app/train.py
        restartPolicy: OnFailure
  status:
    active: 1
    startTime: '2026-07-08T10:00:05Z'
- apiVersion: v1
  kind: Pod
  metadata:
    name: cosched-worker-0
    uid: f4921406-5076-52d9-b80c-8a563e3a1613
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: cosched
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
      scheduling.x-k8s.io/pod-group: cosched
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cosched
      uid: 91746643-26df-5216-a398-73ab6e45c4bd
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/cosched:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: cosched-worker-0
    subdomain: cosched
    schedulerName: scheduler-plugins-scheduler
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/4 nodes are available: 4 Insufficient nvidia.com/gpu. PodGroup ml/cosched
        gets rejected due to Pod cosched-worker-2 is unschedulable even after PostFilter'
- apiVersion: v1
  kind: Pod
  metadata:
    name: cosched-worker-1
    uid: 48506e8c-06ae-5512-9cda-bce815454a6c
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: cosched
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
      scheduling.x-k8s.io/pod-group: cosched
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cosched
      uid: 91746643-26df-5216-a398-73ab6e45c4bd
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/cosched:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: cosched-worker-1
    subdomain: cosched
    schedulerName: scheduler-plugins-scheduler
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/4 nodes are available: 4 Insufficient nvidia.com/gpu. PodGroup ml/cosched
        gets rejected due to Pod cosched-worker-2 is unschedulable even after PostFilter'
- apiVersion: v1
  kind: Pod
  metadata:
    name: cosched-worker-2
    uid: 1f232636-868e-5176-aa45-2a824fd26a5a
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: cosched
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '2'
      scheduling.x-k8s.io/pod-group: cosched
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cosched
      uid: 91746643-26df-5216-a398-73ab6e45c4bd
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/cosched:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: cosched-worker-2
    subdomain: cosched
    schedulerName: scheduler-plugins-scheduler
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/4 nodes are available: 4 Insufficient nvidia.com/gpu. PodGroup ml/cosched
        gets rejected due to Pod cosched-worker-2 is unschedulable even after PostFilter'
- apiVersion: v1
  kind: Pod
  metadata:
    name: cosched-launcher-r7d4x
    uid: 34c49b98-1e86-5b99-b39c-4d286ae646e9
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: cosched
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
      scheduling.x-k8s.io/pod-group: cosched
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: cosched-launcher
      uid: 0b910c11-4a38-51bd-a473-b72a2324fa89
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/cosched:2.1
      command:
      - mpirun
      - --allow-run-as-root
      - -np
      - '3'
      - python
      - /srv/app/train.py
      env:
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
    restartPolicy: OnFailure
    hostname: cosched-launcher
    subdomain: cosched
    schedulerName: scheduler-plugins-scheduler
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:06Z'
      reason: Unschedulable
      message: optimistic rejection in PostFilter
- apiVersion: scheduling.x-k8s.io/v1alpha1
  kind: PodGroup
  metadata:
    name: cosched
    uid: ba50d977-da7f-52d2-b2fd-f1cee12033c0
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: cosched
      uid: 91746643-26df-5216-a398-73ab6e45c4bd
      controller: true
      blockOwnerDeletion: true
  spec:
    minMember: 4
  status:
    phase: Pending
