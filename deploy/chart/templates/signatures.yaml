{{- with .Values.signatures -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rankwatch.metadata" $ | nindent 2 }}
data:
  {{- toYaml . | nindent 2 }}
{{- end }}
