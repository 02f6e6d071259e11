repo:
  namespace: ranksight
  api: v2.0
