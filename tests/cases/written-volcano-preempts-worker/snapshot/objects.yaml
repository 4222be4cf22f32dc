apiVersion: v1
kind: List
items:
- apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata:
    name: bumped
    uid: 01f48fb0-8c2c-5b99-a182-aef974b44897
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
            image: registry.example.com/ml/bumped:2.1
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
            image: registry.example.com/ml/bumped:2.1
            resources:
              limits:
                cpu: '8'
                memory: 32Gi
              requests:
                cpu: '8'
                memory: 32Gi
            command:
            - sh
            - -c
            - mkdir -p /var/run/sshd; /usr/sbin/sshd -D
          restartPolicy: OnFailure
  status:
    state:
      phase: Running
      lastTransitionTime: '2026-07-08T10:00:10Z'
    minAvailable: 3
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: bumped-svc
    uid: d6aa260f-49ea-5e83-bdcf-f36b72214fad
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: bumped
      uid: 01f48fb0-8c2c-5b99-a182-aef974b44897
      controller: true
      blockOwnerDeletion: true
  data:
    worker.host: 'bumped-worker-0.bumped

      bumped-worker-1.bumped'
    master.host: bumped-master-0.bumped
- apiVersion: v1
  kind: Pod
  metadata:
    name: bumped-worker-0
    uid: 7fbc5b93-118b-56ea-9f80-ad81b9ca59eb
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      volcano.sh/job-name: bumped
      volcano.sh/task-spec: worker
      volcano.sh/task-index: '0'
      volcano.sh/queue-name: research
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: bumped
      uid: 01f48fb0-8c2c-5b99-a182-aef974b44897
      controller: true
      blockOwnerDeletion: true
    annotations:
      scheduling.k8s.io/group-name: bumped-01f48fb0-8c2c-5b99-a182-aef974b44897
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/bumped:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - sh
      - -c
      - mkdir -p /var/run/sshd; /usr/sbin/sshd -D
    restartPolicy: OnFailure
    hostname: bumped-worker-0
    subdomain: bumped
    schedulerName: volcano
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
      image: registry.example.com/ml/bumped:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: bumped-worker-1
    uid: 8fa39598-9ef9-5f56-8388-34b7e1a1790b
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      volcano.sh/job-name: bumped
      volcano.sh/task-spec: worker
      volcano.sh/task-index: '1'
      volcano.sh/queue-name: research
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: bumped
      uid: 01f48fb0-8c2c-5b99-a182-aef974b44897
      controller: true
      blockOwnerDeletion: true
    annotations:
      scheduling.k8s.io/group-name: bumped-01f48fb0-8c2c-5b99-a182-aef974b44897
    deletionTimestamp: '2026-07-08T10:08:50Z'
    deletionGracePeriodSeconds: 30
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/bumped:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - sh
      - -c
      - mkdir -p /var/run/sshd; /usr/sbin/sshd -D
    restartPolicy: OnFailure
    hostname: bumped-worker-1
    subdomain: bumped
    schedulerName: volcano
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
      image: registry.example.com/ml/bumped:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: bumped-master-0
    uid: d49abd97-927d-5602-8828-37941f13ba52
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      volcano.sh/job-name: bumped
      volcano.sh/task-spec: master
      volcano.sh/task-index: '0'
      volcano.sh/queue-name: research
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: bumped
      uid: 01f48fb0-8c2c-5b99-a182-aef974b44897
      controller: true
      blockOwnerDeletion: true
    annotations:
      scheduling.k8s.io/group-name: bumped-01f48fb0-8c2c-5b99-a182-aef974b44897
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/bumped:2.1
      command:
      - sh
      - -c
      - mpiexec --allow-run-as-root --host ${MPI_HOST} -np 2 python /srv/app/train.py
      env:
      - name: MPI_HOST
        value: bumped-worker-0.bumped,bumped-worker-1.bumped
    restartPolicy: OnFailure
    hostname: bumped-master-0
    subdomain: bumped
    schedulerName: volcano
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
      lastTransitionTime: '2026-07-08T10:08:23Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/bumped:2.1
      ready: false
      restartCount: 0
      state:
        waiting:
          reason: CrashLoopBackOff
          message: back-off 40s restarting failed container
      lastState:
        terminated:
          exitCode: 1
          reason: Error
          startedAt: '2026-07-08T10:00:10Z'
          finishedAt: '2026-07-08T10:08:23Z'
- apiVersion: v1
  kind: Event
  metadata:
    name: bumped-worker-1.18c0000000000000
    uid: 43205738-8067-571f-9011-7bdf44c3583c
    creationTimestamp: '2026-07-08T10:08:20Z'
    namespace: ml
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: bumped-worker-1
    uid: 8fa39598-9ef9-5f56-8388-34b7e1a1790b
    namespace: ml
  type: Warning
  reason: Evict
  message: Pod is evicted, because of preempt
  source:
    component: volcano
  firstTimestamp: '2026-07-08T10:08:20Z'
  lastTimestamp: '2026-07-08T10:08:20Z'
  count: 1
