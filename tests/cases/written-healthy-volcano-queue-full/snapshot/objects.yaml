apiVersion: v1
kind: List
items:
- apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata:
    name: turn
    uid: 4c013991-c825-53fc-9519-ffb95743a1ee
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    schedulerName: volcano
    queue: research
    minAvailable: 3
    plugins:
      mpi:
      - --master=master
      - --worker=worker
      - --port=22
      ssh: []
      svc: []
    tasks:
    - name: master
      replicas: 1
      template:
        spec:
          containers:
          - name: launcher
            image: registry.example.com/ml/turn:2.1
            command:
            - sh
            - -c
            - mpiexec --allow-run-as-root --host ${MPI_HOST} -np 2 python /srv/app/train.py
          restartPolicy: OnFailure
    - name: worker
      replicas: 2
      template:
        spec:
          containers:
          - name: worker
            image: registry.example.com/ml/turn:2.1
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
            - sh
            - -c
            - mkdir -p /var/run/sshd; /usr/sbin/sshd -D
          restartPolicy: OnFailure
  status:
    state:
      phase: Pending
      lastTransitionTime: '2026-07-08T10:00:00Z'
    minAvailable: 3
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: turn-svc
    uid: 222ca59b-6f19-5da8-b551-90389029095c
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: turn
      uid: 4c013991-c825-53fc-9519-ffb95743a1ee
      controller: true
      blockOwnerDeletion: true
  data:
    worker.host: 'turn-worker-0.turn

      turn-worker-1.turn'
    master.host: turn-master-0.turn
- apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: turn-4c013991-c825-53fc-9519-ffb95743a1ee
    uid: a15eb3e5-1a0e-535c-8916-4a25dfcbe6fb
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: turn
      uid: 4c013991-c825-53fc-9519-ffb95743a1ee
      controller: true
      blockOwnerDeletion: true
  spec:
    minMember: 3
    queue: research
  status:
    phase: Pending
    conditions:
    - type: Unschedulable
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:02Z'
      reason: NotEnoughResources
      message: '3/0 tasks in gang unschedulable: pod group is not ready, 3 minAvailable'
- apiVersion: v1
  kind: Event
  metadata:
    name: turn-4c013991-c825-53fc-9519-ffb95743a1ee.18c0000000000001
    uid: 0cfce820-686b-5f2c-9679-f69aa2756db3
    creationTimestamp: '2026-07-08T10:00:02Z'
    namespace: ml
  involvedObject:
    apiVersion: scheduling.volcano.sh/v1beta1
    kind: PodGroup
    name: turn-4c013991-c825-53fc-9519-ffb95743a1ee
    uid: a15eb3e5-1a0e-535c-8916-4a25dfcbe6fb
    namespace: ml
  type: Normal
  reason: Unschedulable
  message: 'queue resource quota insufficient: insufficient nvidia.com/gpu'
  source:
    component: volcano
  firstTimestamp: '2026-07-08T10:00:02Z'
  lastTimestamp: '2026-07-08T10:49:50Z'
  count: 2900
