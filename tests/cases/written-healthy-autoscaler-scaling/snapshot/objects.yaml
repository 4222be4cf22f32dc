apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: scale
    uid: f29bad3e-48ff-513f-9808-bac41f0762c7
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
              image: registry.example.com/ml/scale:2.1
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
              image: registry.example.com/ml/scale:2.1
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
      message: MPIJob ml/scale is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: scale-config
    uid: fa7cb1c4-05d8-5b3f-9e2e-14ab0c1d5571
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: scale
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: scale
      uid: f29bad3e-48ff-513f-9808-bac41f0762c7
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'scale-worker-0.scale.ml.svc slots=1

      scale-worker-1.scale.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: scale-worker-0
    uid: 09881fa8-1c66-528c-866e-f0123ff451ae
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: scale
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: scale
      uid: f29bad3e-48ff-513f-9808-bac41f0762c7
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/scale:2.1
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
    hostname: scale-worker-0
    subdomain: scale
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/3 nodes are available: 3 Insufficient nvidia.com/gpu.'
- apiVersion: v1
  kind: Pod
  metadata:
    name: scale-worker-1
    uid: f3d5e316-dece-5026-bd3a-e720e4248991
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: scale
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: scale
      uid: f29bad3e-48ff-513f-9808-bac41f0762c7
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/scale:2.1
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
    hostname: scale-worker-1
    subdomain: scale
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/3 nodes are available: 3 Insufficient nvidia.com/gpu.'
- apiVersion: v1
  kind: Event
  metadata:
    name: scale-worker-0.18c0000000000000
    uid: a3623d95-0cc2-52cc-a586-f7d65915ecbb
    creationTimestamp: '2026-07-08T10:00:08Z'
    namespace: ml
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: scale-worker-0
    uid: 09881fa8-1c66-528c-866e-f0123ff451ae
    namespace: ml
  type: Normal
  reason: TriggeredScaleUp
  message: 'pod triggered scale-up: [{gpu-pool 0->2 (max: 8)}]'
  source:
    component: cluster-autoscaler
  firstTimestamp: '2026-07-08T10:00:08Z'
  lastTimestamp: '2026-07-08T10:00:08Z'
  count: 1
