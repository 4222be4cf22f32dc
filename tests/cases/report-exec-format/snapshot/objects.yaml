apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: arch
    uid: eb151d38-20af-5786-b7f9-59cbd015e317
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
              image: registry.example.com/ml/arch:2.1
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
              image: registry.example.com/ml/arch:2.1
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
      message: MPIJob ml/arch is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: arch-config
    uid: 8cd69b19-7b44-512b-a76b-8464b3a52a63
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: arch
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: arch
      uid: eb151d38-20af-5786-b7f9-59cbd015e317
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'arch-worker-0.arch.ml.svc slots=1

      arch-worker-1.arch.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: arch-worker-0
    uid: cdc6d0c7-cf94-5048-b577-ab92db57c338
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: arch
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: arch
      uid: eb151d38-20af-5786-b7f9-59cbd015e317
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/arch:2.1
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
    hostname: arch-worker-0
    subdomain: arch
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
      lastTransitionTime: '2026-07-08T10:00:03Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/arch:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 255
          reason: Error
          startedAt: '2026-07-08T10:00:03Z'
          finishedAt: '2026-07-08T10:00:03Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: arch-worker-1
    uid: 1708d0f6-8214-565d-9b7f-0817b78d3223
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: arch
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: arch
      uid: eb151d38-20af-5786-b7f9-59cbd015e317
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/arch:2.1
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
    hostname: arch-worker-1
    subdomain: arch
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
      lastTransitionTime: '2026-07-08T10:00:03Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/arch:2.1
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 255
          reason: Error
          startedAt: '2026-07-08T10:00:03Z'
          finishedAt: '2026-07-08T10:00:03Z'
      lastState: {}
