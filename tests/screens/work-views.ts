import { automationViews } from './work/automation.ts';
import { changesViews } from './work/changes.ts';
import { machinesViews } from './work/machines.ts';
import { projectsViews } from './work/projects.ts';
import { reportsViews } from './work/reports.ts';
import { usageViews } from './work/usage.ts';
import { workbenchViews } from './work/workbench.ts';

export const workViews = {
  ...projectsViews,
  ...machinesViews,
  ...changesViews,
  ...automationViews,
  ...reportsViews,
  ...workbenchViews,
  ...usageViews,
};
