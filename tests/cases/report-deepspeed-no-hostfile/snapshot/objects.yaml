apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: dslocal
    uid: f4552d5d-cc93-5224-a03a-cd1770a89ffa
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
              image: registry.example.com/ml/dslocal:2.1
              command:
              - deepspeed
              - /srv/app/train.py
      Worker:
        replicas: 2
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/dslocal:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '2'
                requests:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '2'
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
      message: MPIJob ml/dslocal is created.
    - type: Running
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:10Z'
      reason: MPIJobRunning
      message: MPIJob ml/dslocal is running.
    - type: Succeeded
      status: 'True'
      lastTransitionTime: '2026-07-08T10:06:42Z'
      reason: MPIJobSucceeded
      message: MPIJob ml/dslocal successfully completed.
    completionTime: '2026-07-08T10:06:42Z'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: dslocal-config
    uid: e8a41463-2b18-566d-a005-0f498428db87
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: dslocal
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: dslocal
      uid: f4552d5d-cc93-5224-a03a-cd1770a89ffa
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'dslocal-worker-0.dslocal.ml.svc slots=2

      dslocal-worker-1.dslocal.ml.svc slots=2

      '
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: dslocal-launcher
    uid: ceec1289-336d-5c4d-bce9-99c72d31eb4e
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      app: dslocal
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: dslocal
      uid: f4552d5d-cc93-5224-a03a-cd1770a89ffa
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
          image: registry.example.com/ml/dslocal:2.1
          command:
          - deepspeed
          - /srv/app/train.py
        restartPolicy: Never
  status:
    startTime: '2026-07-08T10:00:05Z'
    succeeded: 1
    conditions:
    - type: Complete
      status: 'True'
      lastTransitionTime: '2026-07-08T10:06:42Z'
- apiVersion: v1
  kind: Pod
  metadata:
    name: dslocal-worker-0
    uid: af1fd8fe-493b-515a-bd47-f2b0f24630c8
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: dslocal
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: dslocal
      uid: f4552d5d-cc93-5224-a03a-cd1770a89ffa
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/dslocal:2.1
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
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: dslocal-worker-0
    subdomain: dslocal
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
      image: registry.example.com/ml/dslocal:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: dslocal-worker-1
    uid: c4ac2aea-6edd-5429-a489-5468216a9ac2
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: dslocal
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: dslocal
      uid: f4552d5d-cc93-5224-a03a-cd1770a89ffa
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/dslocal:2.1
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
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: dslocal-worker-1
    subdomain: dslocal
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
      image: registry.example.com/ml/dslocal:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: dslocal-launcher-r7d4x
    uid: 2868b73c-1242-502e-8c20-ade4ca06f19e
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: dslocal
      training.kubeflow.org/job-role: launcher
      training.kubeflow.org/operator-name: mpi-operator
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: dslocal-launcher
      uid: ceec1289-336d-5c4d-bce9-99c72d31eb4e
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/dslocal:2.1
      command:
      - deepspeed
      - /srv/app/train.py
      env:
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
    restartPolicy: Never
    hostname: dslocal-launcher
    subdomain: dslocal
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
      lastTransitionTime: '2026-07-08T10:06:40Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/dslocal:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:06:40Z'
      lastState: {}
