apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: 3d-unet
    uid: d6fa03fb-d7bf-5dd5-8dbe-9123abc88338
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
              image: registry.example.com/ml/3d-unet:2.1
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
              image: registry.example.com/ml/3d-unet:2.1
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
  kind: Event
  metadata:
    name: 3d-unet.18c0000000000000
    uid: 8b79bb1b-3792-549a-bcfa-ef587e8c969f
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  involvedObject:
    apiVersion: kubeflow.org/v2beta1
    kind: MPIJob
    name: 3d-unet
    uid: d6fa03fb-d7bf-5dd5-8dbe-9123abc88338
    namespace: ml
  type: Warning
  reason: ValidationError
  message: 'Found validation errors: metadata.name: Invalid value: "3d-unet": will
    not able to create pod and service with invalid DNS label "3d-unet-worker-1":
    a DNS-1035 label must consist of lower case alphanumeric characters or ''-'',
    start with an alphabetic character, and end with an alphanumeric character'
  source:
    component: mpi-job-controller
  firstTimestamp: '2026-07-08T10:00:00Z'
  lastTimestamp: '2026-07-08T10:00:00Z'
  count: 1
