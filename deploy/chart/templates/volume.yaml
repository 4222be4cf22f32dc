{{- if and .Values.persistence.enabled (not .Values.persistence.existingClaim) (not .Values.postgres.urlSecret.name) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "rankwatch.metadata" . | nindent 2 }}
  annotations:
    # The history outlives an uninstall, and a move to PostgreSQL.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.persistence.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.persistence.size }}
{{- end }}
