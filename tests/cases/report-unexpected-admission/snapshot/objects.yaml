apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: admit
    uid: c1dc18aa-d1a3-5035-bb38-dd97f9476d55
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
              image: registry.example.com/ml/admit:2.1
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
              image: registry.example.com/ml/admit:2.1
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
      message: MPIJob ml/admit is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: admit-config
    uid: 9f5f2399-ad96-523b-a621-bac5d393b7f1
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: admit
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: admit
      uid: c1dc18aa-d1a3-5035-bb38-dd97f9476d55
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'admit-worker-0.admit.ml.svc slots=1

      admit-worker-1.admit.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: admit-worker-0
    uid: 8333678e-e73d-53a2-b391-f8245d84d7c2
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: admit
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: admit
      uid: c1dc18aa-d1a3-5035-bb38-dd97f9476d55
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/admit:2.1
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
    hostname: admit-worker-0
    subdomain: admit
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
      image: registry.example.com/ml/admit:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: admit-worker-1
    uid: 1de7f30b-0f47-574c-b9de-5eba3c12c684
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: admit
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: admit
      uid: c1dc18aa-d1a3-5035-bb38-dd97f9476d55
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/admit:2.1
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
    hostname: admit-worker-1
    subdomain: admit
    nodeName: gpu-2
  status:
    phase: Failed
    reason: UnexpectedAdmissionError
    startTime: '2026-07-08T10:00:02Z'
    message: 'Pod was rejected: Allocate failed due to no healthy devices present;
      cannot allocate unhealthy devices nvidia.com/gpu, which is unexpected'
