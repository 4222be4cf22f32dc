apiVersion: v1
kind: List
items:
- apiVersion: trainer.kubeflow.org/v1alpha1
  kind: TrainJob
  metadata:
    name: finished
    uid: 7438ec2a-8f62-52d8-b879-efd254d1f21e
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    runtimeRef:
      apiGroup: trainer.kubeflow.org
      kind: ClusterTrainingRuntime
      name: openmpi-distributed
    suspend: false
    trainer:
      image: registry.example.com/ml/finished:2.1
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
    - type: Complete
      status: 'True'
      lastTransitionTime: '2026-07-08T10:06:57Z'
      reason: AllJobsCompleted
      message: jobset completed successfully
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: finished-mpi-hostfile
    uid: c8db92f5-3162-57b2-896d-aa0fa35194e0
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: trainer.kubeflow.org/v1alpha1
      kind: TrainJob
      name: finished
      uid: 7438ec2a-8f62-52d8-b879-efd254d1f21e
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'finished-node-0-0.finished slots=2

      finished-node-0-1.finished slots=2

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: finished-launcher-0
    uid: e90cb5a4-9b00-5e87-b6c8-045aa2463931
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: finished
      jobset.sigs.k8s.io/replicatedjob-name: launcher
      jobset.sigs.k8s.io/restart-attempt: '0'
    ownerReferences:
    - apiVersion: jobset.x-k8s.io/v1alpha2
      kind: JobSet
      name: finished
      uid: 5eba9561-822f-5710-b615-bddf0f442928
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
          image: registry.example.com/ml/finished:2.1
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
    succeeded: 1
    conditions:
    - type: Complete
      status: 'True'
      lastTransitionTime: '2026-07-08T10:06:56Z'
- apiVersion: v1
  kind: Pod
  metadata:
    name: finished-node-0-0-q0x8z
    uid: bfef1bfb-ca4f-589b-95c8-363cf3ce61e2
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: finished
      jobset.sigs.k8s.io/replicatedjob-name: node
      jobset.sigs.k8s.io/restart-attempt: '0'
      batch.kubernetes.io/job-completion-index: '0'
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: finished-node-0
      uid: 56219117-143b-5fe0-9c00-b91063405f79
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: node
      image: registry.example.com/ml/finished:2.1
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
    hostname: finished-node-0-0
    subdomain: finished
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
      lastTransitionTime: '2026-07-08T10:06:58Z'
    containerStatuses:
    - name: node
      image: registry.example.com/ml/finished:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 143
          reason: Error
          startedAt: '2026-07-08T10:00:04Z'
          finishedAt: '2026-07-08T10:06:58Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: finished-node-0-1-q1x8z
    uid: 64ea4b4b-d4c1-58a8-b5f4-b0444b0b8388
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: finished
      jobset.sigs.k8s.io/replicatedjob-name: node
      jobset.sigs.k8s.io/restart-attempt: '0'
      batch.kubernetes.io/job-completion-index: '1'
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: finished-node-0
      uid: 56219117-143b-5fe0-9c00-b91063405f79
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: node
      image: registry.example.com/ml/finished:2.1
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
    hostname: finished-node-0-1
    subdomain: finished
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
      lastTransitionTime: '2026-07-08T10:07:26Z'
    containerStatuses:
    - name: node
      image: registry.example.com/ml/finished:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 137
          reason: Error
          startedAt: '2026-07-08T10:00:04Z'
          finishedAt: '2026-07-08T10:07:26Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: finished-launcher-0-0-r7d4x
    uid: 89e59d65-9e50-5c10-a602-0b31b2b3d924
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: finished
      jobset.sigs.k8s.io/replicatedjob-name: launcher
      jobset.sigs.k8s.io/restart-attempt: '0'
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: finished-launcher-0
      uid: e90cb5a4-9b00-5e87-b6c8-045aa2463931
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: node
      image: registry.example.com/ml/finished:2.1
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
    hostname: finished-launcher-0-0
    subdomain: finished
    nodeName: cpu-1
  status:
    phase: Succeeded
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
      image: registry.example.com/ml/finished:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:06:54Z'
      lastState: {}
- apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    name: finished
    uid: 5eba9561-822f-5710-b615-bddf0f442928
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: trainer.kubeflow.org/v1alpha1
      kind: TrainJob
      name: finished
      uid: 7438ec2a-8f62-52d8-b879-efd254d1f21e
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
                image: registry.example.com/ml/finished:2.1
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
                image: registry.example.com/ml/finished:2.1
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
    name: finished-node-0
    uid: 56219117-143b-5fe0-9c00-b91063405f79
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      jobset.sigs.k8s.io/jobset-name: finished
      jobset.sigs.k8s.io/replicatedjob-name: node
      jobset.sigs.k8s.io/restart-attempt: '0'
    ownerReferences:
    - apiVersion: jobset.x-k8s.io/v1alpha2
      kind: JobSet
      name: finished
      uid: 5eba9561-822f-5710-b615-bddf0f442928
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
          image: registry.example.com/ml/finished:2.1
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
