apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v1
  kind: MPIJob
  metadata:
    name: legacy
    uid: c5b0e2ad-840e-5c0a-b8e6-a151e73eedb9
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    slotsPerWorker: 2
    mpiReplicaSpecs:
      Launcher:
        replicas: 1
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: launcher
              image: registry.example.com/ml/legacy:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '4'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 2
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/legacy:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '2'
                requests:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '2'
    cleanPodPolicy: None
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/legacy is created.
    - type: Running
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/legacy is running.
    - type: Failed
      status: 'True'
      lastTransitionTime: '2026-07-08T10:05:22Z'
      reason: MPIJobFailed
      message: MPIJob ml/legacy has failed
    completionTime: '2026-07-08T10:05:22Z'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: legacy-config
    uid: cd23e38f-cf75-5979-81dd-36f89e12d931
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: legacy
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: legacy
      uid: c5b0e2ad-840e-5c0a-b8e6-a151e73eedb9
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'legacy-worker-0 slots=2

      legacy-worker-1 slots=2

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: legacy-worker-0
    uid: 2a0ae71e-3b97-5e29-8db8-04dd69051819
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      mpi-job-name: legacy
      mpi-job-role: worker
      group-name: kubeflow.org
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: legacy
      uid: c5b0e2ad-840e-5c0a-b8e6-a151e73eedb9
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/legacy:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '2'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '2'
      command:
      - sleep
      - 365d
    restartPolicy: Never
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
      image: registry.example.com/ml/legacy:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: legacy-worker-1
    uid: db91f784-a521-5864-898c-7b5237ea5a5c
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      mpi-job-name: legacy
      mpi-job-role: worker
      group-name: kubeflow.org
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: legacy
      uid: c5b0e2ad-840e-5c0a-b8e6-a151e73eedb9
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/legacy:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '2'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '2'
      command:
      - sleep
      - 365d
    restartPolicy: Never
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
      image: registry.example.com/ml/legacy:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: legacy-launcher
    uid: acadc2eb-c202-5fbf-8f57-47aba1cd6f3a
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      mpi-job-name: legacy
      mpi-job-role: launcher
      group-name: kubeflow.org
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: legacy
      uid: c5b0e2ad-840e-5c0a-b8e6-a151e73eedb9
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/legacy:2.1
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
      lastTransitionTime: '2026-07-08T10:05:20Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/legacy:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 1
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:05:20Z'
      lastState: {}
