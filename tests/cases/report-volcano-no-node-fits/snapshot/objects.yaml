apiVersion: v1
kind: List
items:
- apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata:
    name: wide
    uid: 5e149705-037f-5e64-a839-e8d2741196b9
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
            image: registry.example.com/ml/wide:2.1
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
            image: registry.example.com/ml/wide:2.1
            resources:
              limits:
                cpu: '8'
                memory: 32Gi
                nvidia.com/gpu: '16'
              requests:
                cpu: '8'
                memory: 32Gi
                nvidia.com/gpu: '16'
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
    name: wide-svc
    uid: b0c6f98a-d3e2-5c3e-b245-851706283e42
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: wide
      uid: 5e149705-037f-5e64-a839-e8d2741196b9
      controller: true
      blockOwnerDeletion: true
  data:
    worker.host: 'wide-worker-0.wide

      wide-worker-1.wide'
    master.host: wide-master-0.wide
- apiVersion: v1
  kind: Pod
  metadata:
    name: wide-worker-0
    uid: 67d1a067-6359-5ff9-a22d-af9f866bb055
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      volcano.sh/job-name: wide
      volcano.sh/task-spec: worker
      volcano.sh/task-index: '0'
      volcano.sh/queue-name: research
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: wide
      uid: 5e149705-037f-5e64-a839-e8d2741196b9
      controller: true
      blockOwnerDeletion: true
    annotations:
      scheduling.k8s.io/group-name: wide-5e149705-037f-5e64-a839-e8d2741196b9
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/wide:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '16'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '16'
      command:
      - sh
      - -c
      - mkdir -p /var/run/sshd; /usr/sbin/sshd -D
    restartPolicy: OnFailure
    hostname: wide-worker-0
    subdomain: wide
    schedulerName: volcano
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/2 nodes are unavailable: 2 Insufficient nvidia.com/gpu.'
- apiVersion: v1
  kind: Pod
  metadata:
    name: wide-worker-1
    uid: 2a4db0fd-ac6a-5302-89a7-96597945a88d
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      volcano.sh/job-name: wide
      volcano.sh/task-spec: worker
      volcano.sh/task-index: '1'
      volcano.sh/queue-name: research
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: wide
      uid: 5e149705-037f-5e64-a839-e8d2741196b9
      controller: true
      blockOwnerDeletion: true
    annotations:
      scheduling.k8s.io/group-name: wide-5e149705-037f-5e64-a839-e8d2741196b9
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/wide:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '16'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '16'
      command:
      - sh
      - -c
      - mkdir -p /var/run/sshd; /usr/sbin/sshd -D
    restartPolicy: OnFailure
    hostname: wide-worker-1
    subdomain: wide
    schedulerName: volcano
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/2 nodes are unavailable: 2 Insufficient nvidia.com/gpu.'
- apiVersion: v1
  kind: Pod
  metadata:
    name: wide-master-0
    uid: faf5cdd1-a54f-5662-bf09-147df77603df
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      volcano.sh/job-name: wide
      volcano.sh/task-spec: master
      volcano.sh/task-index: '0'
      volcano.sh/queue-name: research
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: wide
      uid: 5e149705-037f-5e64-a839-e8d2741196b9
      controller: true
      blockOwnerDeletion: true
    annotations:
      scheduling.k8s.io/group-name: wide-5e149705-037f-5e64-a839-e8d2741196b9
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/wide:2.1
      command:
      - sh
      - -c
      - mpiexec --allow-run-as-root --host ${MPI_HOST} -np 2 python /srv/app/train.py
      env:
      - name: MPI_HOST
        value: wide-worker-0.wide,wide-worker-1.wide
    restartPolicy: OnFailure
    hostname: wide-master-0
    subdomain: wide
    schedulerName: volcano
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:06Z'
      reason: Unschedulable
      message: Pod ml/wide-master-0 can possibly be assigned to gpu-1, once minAvailable
        is satisfied
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-1
    uid: 2de91810-f3d4-5f0a-96a3-3db745996093
    creationTimestamp: '2026-06-28T00:00:00Z'
  spec: {}
  status:
    allocatable:
      cpu: '63'
      memory: 250Gi
      nvidia.com/gpu: '8'
      pods: '110'
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-06-28T00:00:00Z'
      reason: KubeletReady
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-2
    uid: eba70a2f-19db-5a6b-84f6-741c70d6af2d
    creationTimestamp: '2026-06-28T00:00:00Z'
  spec: {}
  status:
    allocatable:
      cpu: '63'
      memory: 250Gi
      nvidia.com/gpu: '8'
      pods: '110'
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-06-28T00:00:00Z'
      reason: KubeletReady
- apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: wide-5e149705-037f-5e64-a839-e8d2741196b9
    uid: 0a986bfa-c73b-541a-b48a-ad4127c75bbb
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: batch.volcano.sh/v1alpha1
      kind: Job
      name: wide
      uid: 5e149705-037f-5e64-a839-e8d2741196b9
      controller: true
      blockOwnerDeletion: true
  spec:
    minMember: 3
    queue: research
  status:
    phase: Inqueue
    conditions:
    - type: Unschedulable
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:02Z'
      reason: NotEnoughResources
      message: '2/3 tasks in gang unschedulable: pod group is not ready, 3 Pending,
        3 minAvailable; Pending: 1 Schedulable, 2 Unschedulable'
