- case: the network plug-in goes
  plan: {components: [{name: vpc-cni, remove: true}]}
  finds: [warning addon/essential-removed Component/vpc-cni]
  says: [new pods get no IP address]

- case: it is installed again in another way
  plan: {components: [{name: vpc-cni, remove: true}, {name: vpc-cni}]}

- case: an application goes
  plan: {components: [{name: shop, chart: true, remove: true}]}
