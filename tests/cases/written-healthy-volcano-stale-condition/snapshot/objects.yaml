apiVersion: v1
kind: List
items:
- apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata:
    name: gang
    uid: 2dba84f6-9c2b-5fb1-9e51-f090de0eb264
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
            image: registry.example.com/ml/gang:2.1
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
            image: registry.example.com/ml/gang:2.1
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
    name: gang-svc
    uid: b0edc427-9d5b-5826-a8aa-b4e0a8ec8003
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: gang
      uid: 2dba84f6-9c2b-5fb1-9e51-f090de0eb264
      controller: true
      blockOwnerDeletion: true
  data:
    worker.host: 'gang-worker-0.gang

      gang-worker-1.gang'
    master.host: gang-master-0.gang
- apiVersion: v1
  kind: Pod
  metadata:
    name: gang-worker-0
    uid: a7141bac-d7ac-5535-8cac-167983604ff2
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      volcano.sh/job-name: gang
      volcano.sh/task-spec: worker
      volcano.sh/task-index: '0'
      volcano.sh/queue-name: research
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: gang
      uid: 2dba84f6-9c2b-5fb1-9e51-f090de0eb264
      controller: true
      blockOwnerDeletion: true
    annotations:
      scheduling.k8s.io/group-name: gang-2dba84f6-9c2b-5fb1-9e51-f090de0eb264
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/gang:2.1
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
    hostname: gang-worker-0
    subdomain: gang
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
      image: registry.example.com/ml/gang:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: gang-worker-1
    uid: 5be4774a-cab0-574e-b265-1405585c7539
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      volcano.sh/job-name: gang
      volcano.sh/task-spec: worker
      volcano.sh/task-index: '1'
      volcano.sh/queue-name: research
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: gang
      uid: 2dba84f6-9c2b-5fb1-9e51-f090de0eb264
      controller: true
      blockOwnerDeletion: true
    annotations:
      scheduling.k8s.io/group-name: gang-2dba84f6-9c2b-5fb1-9e51-f090de0eb264
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/gang:2.1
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
    hostname: gang-worker-1
    subdomain: gang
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
      image: registry.example.com/ml/gang:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: gang-master-0
    uid: 26e511ce-f535-5222-938f-748a316d77a7
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      volcano.sh/job-name: gang
      volcano.sh/task-spec: master
      volcano.sh/task-index: '0'
      volcano.sh/queue-name: research
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: gang
      uid: 2dba84f6-9c2b-5fb1-9e51-f090de0eb264
      controller: true
      blockOwnerDeletion: true
    annotations:
      scheduling.k8s.io/group-name: gang-2dba84f6-9c2b-5fb1-9e51-f090de0eb264
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/gang:2.1
      command:
      - sh
      - -c
      - mpiexec --allow-run-as-root --host ${MPI_HOST} -np 2 python /srv/app/train.py
      env:
      - name: MPI_HOST
        value: gang-worker-0.gang,gang-worker-1.gang
    restartPolicy: OnFailure
    hostname: gang-master-0
    subdomain: gang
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
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:10Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/gang:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:10Z'
      lastState: {}
- apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: gang-2dba84f6-9c2b-5fb1-9e51-f090de0eb264
    uid: fdcd5263-0dd0-537a-b6ee-18e4e7dc09ed
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: gang
      uid: 2dba84f6-9c2b-5fb1-9e51-f090de0eb264
      controller: true
      blockOwnerDeletion: true
  spec:
    minMember: 3
    queue: research
  status:
    phase: Running
    conditions:
    - type: Unschedulable
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:02Z'
      reason: NotEnoughResources
      message: '3/3 tasks in gang unschedulable: pod group is not ready, 3 Pending,
        3 minAvailable'
    - type: Scheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:04Z'
      reason: tasks in gang are ready to be scheduled
