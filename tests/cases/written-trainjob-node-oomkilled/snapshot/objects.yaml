apiVersion: v1
kind: List
items:
- apiVersion: trainer.kubeflow.org/v1alpha1
  kind: TrainJob
  metadata:
    name: trainer
    uid: 7fe34a8f-a11a-5c94-ab44-869ef937b43c
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    runtimeRef:
      apiGroup: trainer.kubeflow.org
      kind: ClusterTrainingRuntime
      name: openmpi-distributed
    suspend: false
    trainer:
      image: registry.example.com/ml/trainer:2.1
      command:
      - mpirun
      - --allow-run-as-root
      - -np
      - '4'
      - python
      - /srv/app/train.py
      numNodes: 2
      numProcPerNode: 2
      resourcesPerNode:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
  status:
    conditions:
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:06:57Z'
      reason: FailedJobs
      message: jobset failed due to one or more job failures
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: trainer-mpi-hostfile
    uid: 6acbdb5d-679e-55ac-b5d7-b26ebf8be444
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: trainer.kubeflow.org/v1alpha1
      kind: TrainJob
      name: trainer
      uid: 7fe34a8f-a11a-5c94-ab44-869ef937b43c
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'trainer-node-0-0.trainer slots=2

      trainer-node-0-1.trainer slots=2

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: trainer-launcher-0
    uid: 9a273641-ac6f-51f4-9a4b-adfc88a8c465
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: trainer
      jobset.sigs.k8s.io/replicatedjob-name: launcher
      jobset.sigs.k8s.io/restart-attempt: '0'
    ownerReferences:
    - apiVersion: jobset.x-k8s.io/v1alpha2
      kind: JobSet
      name: trainer
      uid: 311aeb31-69ce-55ec-80c2-39354241a3c0
      controller: true
      blockOwnerDeletion: true
  spec:
    backoffLimit: 0
    completions: 1
    parallelism: 1
    template:
      spec:
        containers:
        - name: node
          image: registry.example.com/ml/trainer:2.1
          command:
          - mpirun
          - --allow-run-as-root
          - -np
          - '4'
          - python
          - /srv/app/train.py
        restartPolicy: Never
  status:
    startTime: '2026-07-08T10:00:05Z'
    failed: 1
    conditions:
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:06:56Z'
      reason: BackoffLimitExceeded
      message: Job has reached the specified backoff limit
- apiVersion: v1
  kind: Pod
  metadata:
    name: trainer-node-0-0-q0x8z
    uid: 41793a5f-c476-50d8-9491-4fcdb3b8837d
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: trainer
      jobset.sigs.k8s.io/replicatedjob-name: node
      jobset.sigs.k8s.io/restart-attempt: '0'
      batch.kubernetes.io/job-completion-index: '0'
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: trainer-node-0
      uid: 63bf0743-ab41-5bbb-a4c2-69bdf6065efe
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: node
      image: registry.example.com/ml/trainer:2.1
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
    hostname: trainer-node-0-0
    subdomain: trainer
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
    - name: node
      image: registry.example.com/ml/trainer:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: trainer-node-0-1-q1x8z
    uid: d8de9017-b65c-557b-9527-74133fa366e7
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: trainer
      jobset.sigs.k8s.io/replicatedjob-name: node
      jobset.sigs.k8s.io/restart-attempt: '0'
      batch.kubernetes.io/job-completion-index: '1'
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: trainer-node-0
      uid: 63bf0743-ab41-5bbb-a4c2-69bdf6065efe
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: node
      image: registry.example.com/ml/trainer:2.1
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
    hostname: trainer-node-0-1
    subdomain: trainer
    nodeName: gpu-2
  status:
    phase: Failed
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
      lastTransitionTime: '2026-07-08T10:06:50Z'
    containerStatuses:
    - name: node
      image: registry.example.com/ml/trainer:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 137
          reason: OOMKilled
          startedAt: '2026-07-08T10:00:04Z'
          finishedAt: '2026-07-08T10:06:50Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: trainer-launcher-0-0-r7d4x
    uid: 98096cc8-a3f4-58d3-8749-177ab747ee90
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: trainer
      jobset.sigs.k8s.io/replicatedjob-name: launcher
      jobset.sigs.k8s.io/restart-attempt: '0'
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: trainer-launcher-0
      uid: 9a273641-ac6f-51f4-9a4b-adfc88a8c465
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: node
      image: registry.example.com/ml/trainer:2.1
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
    restartPolicy: Never
    hostname: trainer-launcher-0-0
    subdomain: trainer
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
      lastTransitionTime: '2026-07-08T10:06:54Z'
    containerStatuses:
    - name: node
      image: registry.example.com/ml/trainer:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 1
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:06:54Z'
      lastState: {}
- apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    name: trainer
    uid: 311aeb31-69ce-55ec-80c2-39354241a3c0
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: trainer.kubeflow.org/v1alpha1
      kind: TrainJob
      name: trainer
      uid: 7fe34a8f-a11a-5c94-ab44-869ef937b43c
      controller: true
      blockOwnerDeletion: true
  spec:
    replicatedJobs:
    - name: launcher
      replicas: 1
      template:
        spec:
          parallelism: 1
          completions: 1
          template:
            spec:
              containers:
              - name: node
                image: registry.example.com/ml/trainer:2.1
                command:
                - mpirun
                - --allow-run-as-root
                - -np
                - '4'
                - python
                - /srv/app/train.py
    - name: node
      replicas: 1
      template:
        spec:
          parallelism: 2
          completions: 2
          template:
            spec:
              containers:
              - name: node
                image: registry.example.com/ml/trainer:2.1
                resources:
                  limits:
                    cpu: '8'
                    memory: 32Gi
                  requests:
                    cpu: '8'
                    memory: 32Gi
  status:
    restarts: 0
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: trainer-node-0
    uid: 63bf0743-ab41-5bbb-a4c2-69bdf6065efe
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: trainer
      jobset.sigs.k8s.io/replicatedjob-name: node
      jobset.sigs.k8s.io/restart-attempt: '0'
    ownerReferences:
    - apiVersion: jobset.x-k8s.io/v1alpha2
      kind: JobSet
      name: trainer
      uid: 311aeb31-69ce-55ec-80c2-39354241a3c0
      controller: true
      blockOwnerDeletion: true
  spec:
    backoffLimit: 6
    completions: 2
    parallelism: 2
    template:
      spec:
        containers:
        - name: node
          image: registry.example.com/ml/trainer:2.1
          resources:
            limits:
              cpu: '8'
              memory: 32Gi
            requests:
              cpu: '8'
              memory: 32Gi
        restartPolicy: Never
  status:
    active: 1
    startTime: '2026-07-08T10:00:05Z'
