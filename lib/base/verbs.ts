// What an English verb asks an API to do.

export type Intent = 'read' | 'create' | 'update' | 'delete' | 'act' | 'none';

const VERBS: [Intent, string][] = [
  [
    'read',
    `get list show give tell find search look lookup fetch retrieve read view see display check count describe browse
     download compare query what which who whom whose when where how why is are was were does do did has have`,
  ],
  ['create', 'create add make new insert append post put submit register open send write upload attach save file'],
  ['update', 'update change edit modify set rename patch replace adjust switch turn move mark increase decrease'],
  ['delete', 'delete remove clear erase drop destroy discard revoke cancel detach purge'],
];

export const INTENT_OF_VERB = new Map(
  VERBS.flatMap(([intent, verbs]) => verbs.split(/\s+/).map((verb) => [verb, intent])),
);
