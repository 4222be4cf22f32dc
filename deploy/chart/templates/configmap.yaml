{{- with include "rankwatch.files" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rankwatch.metadata" $ | nindent 2 }}
data:
  {{- . | nindent 2 }}
{{- end }}
