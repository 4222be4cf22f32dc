apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: huge
    uid: 20b56730-6df9-59d2-896e-835a839a9d73
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      kueue.x-k8s.io/queue-name: team-gpus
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
              image: registry.example.com/ml/huge:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '4'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 4
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/huge:2.1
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
      suspend: true
  status:
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/huge is created.
    - type: Suspended
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobSuspended
      message: MPIJob suspended
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: huge-config
    uid: 7cbcbdb4-f7c8-5bd2-95a5-117f2233adb7
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: huge
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: huge
      uid: 20b56730-6df9-59d2-896e-835a839a9d73
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'huge-worker-0.huge.ml.svc slots=1

      huge-worker-1.huge.ml.svc slots=1

      huge-worker-2.huge.ml.svc slots=1

      huge-worker-3.huge.ml.svc slots=1

      '
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata:
    name: mpijob-huge-3fa1c
    uid: 621c5f34-e073-5b2c-a09e-ea92081e7db1
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      kueue.x-k8s.io/job-uid: 20b56730-6df9-59d2-896e-835a839a9d73
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: huge
      uid: 20b56730-6df9-59d2-896e-835a839a9d73
      controller: true
      blockOwnerDeletion: true
  spec:
    queueName: team-gpus
    active: true
  status:
    conditions:
    - type: QuotaReserved
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Pending
      message: 'couldn''t assign flavors to pod set worker: insufficient quota for
        nvidia.com/gpu in flavor h100, previously considered podsets requests (0)
        + current podset request (32) > maximum capacity (16)'
