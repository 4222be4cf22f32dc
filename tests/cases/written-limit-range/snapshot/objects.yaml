apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: ranged
    uid: 6e84a421-70fe-520d-a50b-47668443926f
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
              image: registry.example.com/ml/ranged:2.1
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
              image: registry.example.com/ml/ranged:2.1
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
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: ranged-config
    uid: ec3f31e7-c7c6-56fb-a906-143e7392b10b
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: ranged
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: ranged
      uid: 6e84a421-70fe-520d-a50b-47668443926f
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'ranged-worker-0.ranged.ml.svc slots=1

      ranged-worker-1.ranged.ml.svc slots=1

      '
- apiVersion: v1
  kind: Event
  metadata:
    name: ranged.18c0000000000000
    uid: b1c5bbe9-275c-5a74-b724-00ff196f83c1
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
  involvedObject:
    apiVersion: kubeflow.org/v2beta1
    kind: MPIJob
    name: ranged
    uid: 6e84a421-70fe-520d-a50b-47668443926f
    namespace: ml
  type: Warning
  reason: MPIJobFailed
  message: 'worker pod created failed: pods "ranged-worker-0" is forbidden: maximum
    memory usage per Container is 16Gi, but limit is 32Gi'
  source:
    component: mpi-job-controller
  firstTimestamp: '2026-07-08T10:00:01Z'
  lastTimestamp: '2026-07-08T10:09:50Z'
  count: 18
